{% set study = uplift.study() %}
{% set baselines = [] %}
{% for name in study.baselines %}{% do baselines.append([loop.index0, name]) %}{% endfor %}

with

totals as (
    select
        is_test,
        arm_id,
        arm,
        options.is_eligible,
        avg(cast(coalesce(is_selected and chosen_arm = arm_id, false) as double)) as targeted,
        -- A blanket policy treats the share of units that the budget pays for.
        least(1, coalesce({{ uplift.number(study.money.budget) }} / nullif(avg(cost) * min(n_units), 0), 1)) as affordable,
        bool_and(not_learned_because is null) as is_learned
    from {{ ref('uplift', 'int_uplift__options') }} as options
    left join {{ ref('uplift', 'int_uplift__choices') }} using (row_id)
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (arm_id)
    where outcome_id = {{ study.money.outcome_id }}
    group by is_test, arm_id, arm, options.is_eligible
),

volumes as (
    select *, sum(targeted) over (partition by is_test) as volume from totals where is_eligible
),

policies as (
    select
        0 as policy_id,
        'targeted' as policy_kind,
        'targeted' as policy,
        cast(null as int) as baseline_id,
        is_test,
        arm_id,
        1e0 as mix,
        volume
    from volumes
    where is_learned

    union all

    select arm_id as policy_id, 'blanket', 'all:' || arm, null, is_test, arm_id, affordable, 1e0 from volumes

    union all

    select 100, 'random', 'random', null, is_test, arm_id, targeted, volume from volumes where is_learned and is_test

    union all

    select
        101 + baseline_id, 'baseline', 'baseline:' || baseline, baseline_id, is_test, arm_id,
        coalesce(targeted / nullif(volume, 0), 1e0 / count(*) over (partition by baseline_id)), volume
    from volumes
    cross join ({{ uplift.constants({'baseline_id': 'int', 'baseline': 'string'}, baselines) }}) as baselines
    where is_learned and is_test
)

select * from policies

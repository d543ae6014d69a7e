{% set study = uplift.study() %}
{% set baselines = [] %}
{% for name in study.baselines %}{% do baselines.append([loop.index0, name]) %}{% endfor %}

with

totals as (
    select
        is_test,
        arm_id,
        arm,
        sum(case when is_open and is_selected and chosen_arm = arm_id then weight else 0 end) as n_targeted,
        sum(case when is_open then weight else 0 end) as n_open,
        -- A blanket policy treats the share of units that the budget pays for.
        least(1, coalesce({{ uplift.allowance(study) }} / nullif(
            sum(weight * burden) filter (where is_open) / sum(weight) * min(population), 0
        ), 1)) as affordable,
        min(population) as population,
        -- Even with nothing learned, a guardrail may call for a mix of arms.
        bool_and(not_learned_because is null)
        or (select harm_price > 0 from {{ ref('uplift', 'int_uplift__harm_price') }}) as is_learned
    from {{ ref('uplift', 'int_uplift__options') }}
    left join {{ ref('uplift', 'int_uplift__choices') }} using (decision_id)
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (arm_id)
    where outcome_id = {{ study.money.outcome_id }} and is_eligible
    group by is_test, arm_id, arm
),

rules as (
    select
        sum(weight * burden) filter (where is_open and arm_id = rule_arm) / sum(weight) filter (where arm_id = 1) as cost_per_unit
    from {{ ref('uplift', 'int_uplift__options') }}
    inner join {{ ref('uplift', 'int_uplift__rule_members') }} using (row_id)
    where is_test
    -- One rule for everybody is a blanket policy.
    having (select count(*) from {{ ref('uplift', 'int_uplift__rule_tree') }}) > 1
),

policies as (
    select
        0 as policy_id,
        'targeted' as policy_kind,
        'targeted' as policy,
        cast(null as int) as baseline_id,
        is_test,
        arm_id,
        1e0 as mix
    from totals
    where is_learned

    union all

    select arm_id as policy_id, 'blanket', 'all:' || arm, null, is_test, arm_id, affordable from totals

    union all

    select
        99, 'rules', 'rules', null, is_test, arm_id,
        least(1, coalesce({{ uplift.allowance(study) }} / nullif(cost_per_unit * population, 0), 1))
    from totals
    cross join rules
    where is_test

    union all

    select 100, 'random', 'random', null, is_test, arm_id, coalesce(n_targeted / nullif(n_open, 0), 0)
    from totals
    where is_learned and is_test

    union all

    select
        101 + baseline_id, 'baseline', 'baseline:' || baseline, baseline_id, is_test, arm_id,
        coalesce(
            n_targeted / nullif(sum(n_targeted) over (partition by baseline_id), 0),
            1e0 / count(*) over (partition by baseline_id)
        )
    from totals
    cross join ({{ uplift.constants({'baseline_id': 'int', 'baseline': 'string'}, baselines) }}) as baselines
    where is_learned and is_test
)

select * from policies

with

scores as (
    select row_id, arm_id, outcome_id, dr_score as effect
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    where is_test and y is not null
),

pools as (
    select
        policy_id,
        policy,
        outcome_id,
        {{ uplift.fine_pool('block_id') }} as cluster_id,
        sum(selected) as n_selected,
        sum(rest) as n_rest,
        sum(selected * effect) as selected,
        sum(rest * effect) as rest
    from {{ ref('uplift', 'int_uplift__policy_rows') }}
    inner join scores using (row_id, arm_id)
    where is_test
    group by all
),

cells as (
    select
        policy_id,
        policy,
        outcome_id,
        cluster_id,
        0e0 as unseen,
        0e0 as skew,
        {{ uplift.stack('position', {'n': ['n_selected', 'n_rest'], 'total': ['selected', 'rest']}) }}
    from pools
),

effects as (
    {{ uplift.mean_with_error('cells', ['policy_id', 'policy', 'outcome_id', 'position']) }}
)

select
    study,
    run_id,
    policy,
    outcome,
    case position when 0 then 'selected' else 'rest' end as unit_group,
    cast(round(n) as bigint) as n,
    mean as uplift,
    {{ uplift.interval('mean') }}
from effects
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id)
where arm_id = 1
order by policy_id, outcome_id, position

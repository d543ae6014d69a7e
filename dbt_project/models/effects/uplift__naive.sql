with

comparisons as (
    select * from {{ ref('uplift', 'int_uplift__comparisons') }}
),

means as (
    select outcome_id, given_arm, sum(total) / sum(size) as mean
    from {{ ref('uplift', 'int_uplift__outcome_totals') }}
    group by outcome_id, given_arm
),

by_arm as (
    select
        outcome_id,
        given_arm,
        cluster_id,
        {{ uplift.moments('y', 'weight', 'y - mean') }}
    from {{ ref('uplift', 'int_uplift__outcome_rows') }}
    left join means using (outcome_id, given_arm)
    group by outcome_id, given_arm, cluster_id
),

cells as (
    select
        by_arm.*,
        arm_id,
        given_arm > 0 as is_treated
    from by_arm
    inner join comparisons on by_arm.outcome_id = comparisons.outcome_id and given_arm in (0, arm_id)
),

differences as (
    {{ uplift.difference_in_means('cells', ['outcome_id', 'arm_id']) }}
)

select
    study,
    run_id,
    outcome,
    arm,
    n_treated,
    n_control,
    mean_treated,
    mean_control,
    uplift,
    {{ uplift.interval('uplift') }},
    {{ uplift.p_value('uplift / differences.se + lean') }} as p_value,
    {{ uplift.relative_lift('uplift', 'differences.se', 'mean_control', 'control_variance', 'control_covariance') }},
    case when goal_sign > 0 then 'increase' else 'decrease' end as goal,
    is_binary
from comparisons
inner join differences using (outcome_id, arm_id)
order by outcome_id, arm_id

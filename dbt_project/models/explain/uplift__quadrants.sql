{% set keys = ['outcome_id', 'arm_id', 'quadrant'] %}

with

cells as (
    select
        outcome_id,
        arm_id,
        {{ uplift.quadrant('score_0') }} as quadrant,
        is_test,
        is_treated,
        {{ uplift.pool('cluster_id') }} as cluster_id,
        {{ uplift.moments('adjusted_y', 'balancing_weight', 'residual') }},
        sum(weight) as size,
        sum(weight * score_0) as predicted,
        sum(weight * mu_control) as untreated
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    inner join {{ ref('uplift', 'int_uplift__terms') }} using (outcome_id, arm_id)
    where score_0 is not null and is_eligible
    group by all
),

sizes as (
    select
        {{ keys | join(', ') }},
        sum(size) as size,
        sum(predicted) / sum(size) as predicted_uplift,
        sum(untreated) / sum(size) as predicted_untreated
    from cells
    group by all
),

tested as (
    select * from cells where is_test
),

differences as (
    {{ uplift.difference_in_means('tested', keys) }}
)

select
    study,
    run_id,
    outcome,
    arm,
    quadrant,
    cast(round(size) as bigint) as n,
    size / population as share,
    predicted_untreated,
    predicted_uplift,
    coalesce(n_treated, 0) as n_treated,
    coalesce(n_control, 0) as n_control,
    uplift,
    {{ uplift.interval('uplift') }}
from sizes
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
left join differences using ({{ keys | join(', ') }})
order by outcome_id, arm_id, goal_sign * predicted_uplift desc

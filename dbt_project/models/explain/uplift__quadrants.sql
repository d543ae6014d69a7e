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
        {{ uplift.moments('adjusted_y', 'weight') }},
        count(*) as size,
        sum(score_0) as predicted,
        sum(mu_control) as untreated
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    inner join {{ ref('uplift', 'int_uplift__terms') }} using (outcome_id, arm_id)
    where score_0 is not null and is_eligible
    group by all
),

sizes as (
    select
        {{ keys | join(', ') }},
        cast(sum(size) as bigint) as size,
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
    size as n,
    size / n_units as share,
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

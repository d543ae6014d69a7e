{% set keys = ['outcome_id', 'arm_id', 'learner_id', 'decile'] %}

with

cells as (
    select * from {{ ref('uplift', 'int_uplift__cells') }}
    where step > 0
),

sums as (
    select
        test_sums.*,
        decile
    from {{ ref('uplift', 'int_uplift__test_sums') }} as test_sums
    inner join cells using ({{ uplift.ranking_keys() | join(', ') }}, cell)
),

differences as (
    {{ uplift.difference_in_means('sums', keys) }}
),

predictions as (
    select
        {{ keys | join(', ') }},
        cast(round(sum(n)) as bigint) as n,
        sum(step_weight * n * score) / sum(step_weight * n) as score
    from cells
    group by all
)

select
    study,
    run_id,
    outcome,
    arm,
    learner,
    decile,
    n,
    n_treated,
    n_control,
    case when is_uplift then direction * score end as predicted_uplift,
    uplift as actual_uplift,
    {{ uplift.interval('uplift') }}
from predictions
inner join differences using ({{ keys | join(', ') }})
inner join {{ ref('uplift', 'int_uplift__rankers') }} using (outcome_id, arm_id, learner_id)
order by {{ keys | join(', ') }}

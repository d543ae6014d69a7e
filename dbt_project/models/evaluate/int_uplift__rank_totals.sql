with

steps as (
    select
        outcome_id,
        arm_id,
        step,
        sum(size) as n_ranked,
        sum(size * g) / sum(size) as mean_g,
        stddev_samp(size * g) * sqrt(count(*)) / sum(size) as mean_g_se
    from {{ ref('uplift', 'int_uplift__scored_rows') }}
    group by outcome_id, arm_id, step
),

-- A model ranks about as well as the square root of the rows that it was fitted on, so later steps count for more.
emphasis as (
    select
        *,
        case
            when step = 0 then 0
            else sqrt(greatest(sum(n_ranked) over (partition by outcome_id, arm_id order by step) - n_ranked, 1))
        end as emphasis
    from steps
)

select
    outcome_id,
    arm_id,
    step,
    n_ranked,
    mean_g,
    mean_g_se,
    -- The weights average 1 over the test rows.
    emphasis * sum(sign(step) * n_ranked) over (partition by outcome_id, arm_id)
    / nullif(sum(emphasis * n_ranked) over (partition by outcome_id, arm_id), 0) as step_weight
from emphasis

{{ config(materialized='view') }}

with

trimmed as (
    {{ uplift.with_trimming(ref('uplift', 'int_uplift__propensities')) }}
),

pairs as (
    select
        *,
        1e0 / count(*) over (partition by arm_id, treated_row) as weight
    from {{ ref('uplift', 'int_uplift__pairs') }}
),

matched as (
    select arm_id, treated_row as row_id, 1e0 as match_weight from pairs group by arm_id, treated_row
    union all
    select arm_id, control_row as row_id, sum(weight) as match_weight from pairs group by arm_id, control_row
)

select
    row_id,
    arm_id,
    given_arm,
    p_treated,
    p_control,
    logistic_p_treated,
    logistic_p_control,
    coalesce(match_weight, 0) as match_weight,
    cast(round(1000 * log_odds) as int) as propensity_cell,
    lacks_treated,
    lacks_controls
from trimmed
left join matched using (arm_id, row_id)

{{ config(materialized='view') }}

with

trimmed as (
    {{ uplift.with_trimming(ref('uplift', 'int_uplift__propensities')) }}
),

-- The propensity model is too smooth to trim a group that always or never got an arm.
gaps as (
    select row_id, arms.arm_id, bool_or(listed.arm_id is null) as has_no_controls, count(listed.arm_id) > 0 as has_no_treated
    from {{ ref('uplift', 'int_uplift__in_gaps') }} as listed
    inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on coalesce(listed.arm_id, arms.arm_id) = arms.arm_id
    group by row_id, arms.arm_id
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
    lacks_treated or coalesce(has_no_treated, false) as lacks_treated,
    lacks_controls or coalesce(has_no_controls, false) as lacks_controls
from trimmed
left join gaps using (arm_id, row_id)
left join matched using (arm_id, row_id)

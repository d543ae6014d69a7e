{{ config(materialized='view') }}

with

arms as (
    select
        arm_id,
        n / n_units as share
    from {{ ref('uplift', 'int_uplift__arms') }}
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
    -- The trimming rule: under a 1% chance of an arm, or under a tenth of a rare arm's share.
    p_treated < least(1e-2, share / 10) as lacks_treated,
    p_control < least(1e-2, (select share / 10 from arms where arm_id = 0)) as lacks_controls
from {{ ref('uplift', 'int_uplift__propensities') }}
inner join arms using (arm_id)
left join matched using (arm_id, row_id)

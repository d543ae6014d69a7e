{{ config(materialized='view') }}

with

last_steps as (
    select outcome_id, arm_id, max(step) as step
    from {{ ref('uplift', 'int_uplift__rank_totals') }}
    where step > 0
    group by outcome_id, arm_id
),

-- nt and nc count the treated and the controls, and yt and yc sum their outcomes.
ties as (
    select
        outcome_id,
        arm_id,
        learner_id,
        score,
        sum(case when is_treated then size else 0 end) as nt,
        sum(case when is_treated then 0 else size end) as nc,
        sum(case when is_treated then size * good_y else 0 end) as yt,
        sum(case when is_treated then 0 else size * good_y end) as yc
    from {{ ref('uplift', 'int_uplift__ranked_rows') }}
    inner join last_steps using (outcome_id, arm_id, step)
    where is_treated is not null
    group by outcome_id, arm_id, learner_id, score
),

running as (
    {{ uplift.running_totals('ties', ['outcome_id', 'arm_id', 'learner_id'], 'score', ['nt', 'nc', 'yt', 'yc']) }}  -- noqa: PRS
),

-- An arm that has not been seen yet counts as having mean 0.
means as (
    select
        *,
        coalesce((yt_so_far - yt) / nullif(nt_so_far - nt, 0), 0) as treated_before,
        coalesce((yc_so_far - yc) / nullif(nc_so_far - nc, 0), 0) as control_before,
        coalesce(yt_so_far / nullif(nt_so_far, 0), 0) as treated_after,
        coalesce(yc_so_far / nullif(nc_so_far, 0), 0) as control_after
    from running
)

select
    outcome_id,
    arm_id,
    learner_id,
    nt,
    nc,
    yt,
    yc,
    nt_so_far,
    nc_so_far,
    (treated_before - control_before) * (nt_so_far - nt) as qini_before,
    (treated_after - control_after) * nt_so_far as qini_after,
    (treated_before - control_before) * (nt_so_far - nt + nc_so_far - nc) as gain_before,
    (treated_after - control_after) * (nt_so_far + nc_so_far) as gain_after
from means

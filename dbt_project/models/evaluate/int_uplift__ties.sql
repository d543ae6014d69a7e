{{ config(materialized='view') }}

with

-- nt and nc count the treated and the controls, and yt and yc sum their outcomes.
ties as (
    select
        outcome_id,
        arm_id,
        learner_id,
        step,
        score,
        sum(size) as n,
        sum(size * g) as g,
        sum(case when is_treated then size else 0 end) as nt,
        sum(case when not is_treated then size else 0 end) as nc,
        sum(case when is_treated then size * good_y else 0 end) as yt,
        sum(case when not is_treated then size * good_y else 0 end) as yc
    from {{ ref('uplift', 'int_uplift__ranked_rows') }}
    group by outcome_id, arm_id, learner_id, step, score
),

running as (
    {{ uplift.running_totals('ties', uplift.ranking_keys(), 'score', ['n', 'nt', 'nc', 'yt', 'yc']) }}  -- noqa: PRS
)

select
    outcome_id, arm_id, learner_id, step, score, n, g, n_so_far - n as n_above, n_so_far as n_through,
    nt, nc, yt, yc, nt_so_far, nc_so_far, yt_so_far, yc_so_far
from running

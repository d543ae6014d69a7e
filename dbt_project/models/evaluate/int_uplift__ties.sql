{{ config(materialized='view') }}

with

ties as (
    select outcome_id, arm_id, learner_id, step, score, sum(size) as n, sum(size * g) as g
    from {{ ref('uplift', 'int_uplift__ranked_rows') }}
    group by outcome_id, arm_id, learner_id, step, score
),

running as (
    {{ uplift.running_totals('ties', uplift.ranking_keys(), 'score', ['n']) }}  -- noqa: PRS
)

select outcome_id, arm_id, learner_id, step, score, n, g, n_so_far - n as n_above, n_so_far as n_through
from running

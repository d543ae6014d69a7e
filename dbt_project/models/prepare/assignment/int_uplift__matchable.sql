-- Matching happens in memory, so beyond 20 million units it takes a random 20 million.
{{ config(materialized='view') }}

select arm_id, row_id, given_arm, draw, log_odds
from {{ ref('uplift', 'int_uplift__propensities') }}
where
    given_arm in (0, arm_id)
    and draw * (select max(n_units) from {{ ref('uplift', 'int_uplift__arms') }}) < 2e7

{{ config(materialized='view') }}
{% set columns = 'row_id, unit_id, cluster, block_id, draw, unit_value, weight, outcome_id, arm_id, y, is_treated, '
    ~ 'inverse_probability, mu_control, mu_treated, dr_score, dr_treated, unseen, skew' %}

select {{ columns }}, false as is_test, 0 as step, list_score as score_0
from {{ ref('uplift', 'int_uplift__dr_scores') }}
where is_typical

union all

select {{ columns }}, is_test, step, score_0
from {{ ref('uplift', 'int_uplift__dr_scores') }}
where is_test and is_typical

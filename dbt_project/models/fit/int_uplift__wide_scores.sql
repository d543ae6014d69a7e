{{ config(materialized='view') }}

select
    unit_id,
    outcome_id,
    arm_id,
    step
    {% for ranker in uplift.study().rankers %}, score_{{ loop.index0 }}{% endfor %}
from {{ ref('uplift', 'int_uplift__predictions') }}

{{ config(materialized='view') }}
{% set study, side_scores = uplift.study(), ref('uplift', 'int_uplift__side_scores') %}

with

options as (
    select * from {{ ref('uplift', 'int_uplift__options') }}
    where not is_test and is_open and {{ 'true' if study.guardrails else 'false' }}
)

select
    decision_id,
    draw,
    arm_id,
    min(block_id) as block_id,
    sum(weight) as weight,
    sum(weight * gain) as gain,
    sum(weight * burden) as cost,
    sum(weight * excess) as excess,
    {% for at in study.guardrails | map(attribute='outcome_id') %}
        sum(weight * side_{{ at }}.predicted_harm) as predicted_{{ at }},
        coalesce(sum(weight * side_{{ at }}.harm), 0) as measured_{{ at }},
        sum(weight * cast(side_{{ at }}.is_measured as int)) as size_{{ at }},
    {% endfor %}
    {{ uplift.safety_margin() }} as safety_margin,
    {{ uplift.allowance(study) }} as budget
from options
{% for at in study.guardrails | map(attribute='outcome_id') %}
    inner join (select * from {{ side_scores }} where outcome_id = {{ at }}) as side_{{ at }} using (row_id, is_test, arm_id)
{% endfor %}
group by decision_id, draw, arm_id

{{ config(materialized='view') }}
{% set study = uplift.study() %}
{% set promises = uplift.promises(study) %}

select
    row_id,
    outcome_id,
    arm_id,
    step,
    draw,
    cluster_id,
    is_treated,
    goal_sign,
    {{ uplift.rank_weight() }} as size,
    balancing_weight,
    y,
    residual,
    goal_sign * dr_score as g,
    case when goal_sign > 0 then y when is_binary then 1 - y else -y end as good_y,
    unseen,
    goal_sign * skew as good_skew
    {% for ranker in study.rankers %}, {{ 'promised as ' if study.evaluation }}score_{{ loop.index0 }}{% endfor %}
from {{ ref('uplift', 'int_uplift__dr_scores') }}
left join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
{% if study.evaluation %}
    inner join (select row_id, outcome_id, arm_id, promised from ({{ promises }}) as stored) as promises
        using (row_id, outcome_id, arm_id)
{% endif %}
where y is not null and has_overlap

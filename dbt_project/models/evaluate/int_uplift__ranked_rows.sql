{{ config(materialized='view') }}
{% set scores = [] %}
{% for ranker in uplift.study().rankers %}
    {% do scores.append(uplift.rank_score('score_' ~ loop.index0, 'goal_sign' if ranker.is_uplift else 1)) %}
{% endfor %}
{% set carried = 'row_id, outcome_id, arm_id, is_test, is_treated, size, balancing_weight, y, residual, g, good_y' %}
{% set carried = carried ~ ', unseen, good_skew, cluster_id' %}

with

units as (
    select
        dr_scores.*,
        goal_sign,
        {{ uplift.rank_weight() }} as size,
        goal_sign * dr_score as g,
        goal_sign * skew as good_skew,
        case when goal_sign > 0 then y when is_binary then 1 - y else -y end as good_y
    from {{ ref('uplift', 'int_uplift__dr_scores') }} as dr_scores
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
    where y is not null and has_overlap
),

stacked as (
    select {{ carried }}, {{ uplift.stack('learner_id', {'score': scores}) }} from units where is_test
    union all
    select {{ carried }}, 0 as learner_id, {{ scores[0] }} as score from units where not is_test
)

select * from stacked where score is not null

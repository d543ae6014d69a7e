{{ config(materialized='view') }}
{% set scores = [] %}
{% for ranker in uplift.study().rankers %}
    {% do scores.append(uplift.rank_score('score_' ~ loop.index0, 'goal_sign' if ranker.is_uplift else 1)) %}
{% endfor %}

with

stacked as (
    select *, {{ uplift.stack('learner_id', {'score': scores}) }}
    from {{ ref('uplift', 'int_uplift__scored_rows') }}
    where step > 0

    union all

    select *, 0 as learner_id, {{ scores[0] }} as score
    from {{ ref('uplift', 'int_uplift__scored_rows') }}
    where step = 0
)

select
    row_id, outcome_id, arm_id, learner_id, step, score, draw, cluster_id, is_treated,
    size, balancing_weight, y, residual, g, good_y, unseen, good_skew
from stacked
where score is not null

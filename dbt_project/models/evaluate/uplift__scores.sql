{{ config(materialized='view') }}
{% set scores = [] %}
{% for ranker in uplift.study().rankers %}{% do scores.append('score_' ~ loop.index0) %}{% endfor %}

with

wide as (
    select * from {{ ref('uplift', 'int_uplift__wide_scores') }}
),

stacked as (
    select unit_id, outcome_id, arm_id, step, {{ uplift.stack('learner_id', {'score': scores}) }}
    from wide
    where step > 0

    union all

    select unit_id, outcome_id, arm_id, step, 0 as learner_id, score_0 as score
    from wide
    where step = 0
)

select
    study,
    run_id,
    unit_id,
    outcome,
    arm,
    learner,
    case when step > 0 then 'test' else 'train' end as split,
    score as uplift,
    1 + {{ uplift.cuts_above(uplift.rank_score('score', 'direction'), 'cut_') }} as decile,
    step
from stacked
inner join {{ ref('uplift', 'int_uplift__rankers') }} using (outcome_id, arm_id, learner_id)
left join {{ ref('uplift', 'int_uplift__decile_cuts') }} using (outcome_id, arm_id, learner_id, step)
where score is not null

{% set study = uplift.study() %}
{% set scores = [] %}
{% for name in study.baselines %}
    {% do scores.append('score_' ~ (study.rankers | length - loop.revindex)) %}
{% endfor %}

with

units as (
    select row_id, decision_id, draw, weight, bool_or(is_selected and arm_id = chosen_arm) as is_targeted
    from {{ ref('uplift', 'int_uplift__options') }}
    inner join {{ ref('uplift', 'int_uplift__choices') }} using (decision_id)
    where is_test and is_open and {{ scores | length }} > 0
    group by all
),

stacked as (
    select row_id, {{ uplift.stack('baseline_id', {'score': scores or ['0e0']}) }}
    from {{ ref('uplift', 'int_uplift__predictions') }}
    where is_test and outcome_id = 0 and arm_id = 1 and {{ scores | length }} > 0
),

decisions as (
    select
        baseline_id, decision_id, draw, sum(weight) as n,
        {{ uplift.rank_score('sum(weight * score) / sum(weight)', 1) }} as score
    from stacked
    inner join units using (row_id)
    group by baseline_id, decision_id, draw
),

ranked as (
    {{ uplift.running_totals('decisions', ['baseline_id'], 'score', ['n'], ['draw']) }}  -- noqa: PRS
)

select
    baseline_id,
    decision_id,
    true as is_picked
from ranked
where n_so_far <= (select sum(weight) * (1 + 1e-12) from units where is_targeted)

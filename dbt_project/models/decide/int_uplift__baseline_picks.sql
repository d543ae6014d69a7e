{% set study = uplift.study() %}
{% set scores = [] %}
{% for name in study.baselines %}
    {% do scores.append('score_' ~ (study.rankers | length - loop.revindex)) %}
{% endfor %}

with

stacked as (
    select row_id, draw, 1 as n, {{ uplift.stack('baseline_id', {'score': scores or ['0e0']}) }}
    from {{ ref('uplift', 'int_uplift__predictions') }}
    where is_test and outcome_id = 0 and arm_id = 1 and {{ scores | length }} > 0
),

ranked as (
    {{ uplift.running_totals('stacked', ['baseline_id'], 'score', ['n'], ['draw']) }}  -- noqa: PRS
)

select
    baseline_id,
    row_id,
    true as is_picked
from ranked
where n_so_far <= (
    select count(*)
    from {{ ref('uplift', 'int_uplift__choices') }}
    where is_selected and row_id in (select row_id from stacked)
)

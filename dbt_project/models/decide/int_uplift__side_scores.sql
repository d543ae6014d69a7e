{{ config(materialized='view') }}
{% set study, ids = uplift.study(), [] %}
{% for outcome in study.outcomes %}
    {% do ids.append(loop.index0) if loop.index0 != study.money.outcome_id or outcome.guardrail is number %}
{% endfor %}

select
    row_id,
    is_test,
    arm_id,
    outcome_id,
    y is not null as is_measured,
    -goal_sign * coalesce(score_0, average_uplift) as predicted_harm,
    -goal_sign * dr_score as harm,
    unseen as harm_unseen,
    -goal_sign * skew as harm_skew
from {{ ref('uplift', 'int_uplift__listings') }}
inner join {{ ref('uplift', 'int_uplift__terms') }} using (outcome_id, arm_id)
where {{ 'outcome_id in (%s)' % ids | join(', ') if ids else 'false' }}

{% set study = uplift.study() %}
{% set guardrails = [] %}
{% for each in study.guardrails %}
    {% do guardrails.append([each.outcome_id, study.outcomes[each.outcome_id].column, each.most]) %}
{% endfor %}

select
    {{ uplift.run_columns(study) }},
    policies.policy,
    guardrails.outcome,
    guardrails.guardrail,
    -- A policy that treats nobody does no harm.
    coalesce(mean, 0) as harm,
    {{ uplift.interval('mean', 'harms.se') }},
    coalesce(status, 'within') as status,
    is_recommended
from {{ ref('uplift', 'uplift__policies') }} as policies
cross join ({{ uplift.constants({'outcome_id': 'int', 'outcome': 'string', 'guardrail': 'double'}, guardrails) }}) as guardrails
left join {{ ref('uplift', 'int_uplift__harms') }} as harms
    on policies.policy = harms.policy and guardrails.outcome_id = harms.outcome_id
order by guardrails.outcome_id, is_recommended desc, policies.policy

with

-- Each policy is judged on all rows, if it can be.
policy_rows as (
    select *
    from {{ ref('uplift', 'int_uplift__policy_rows') }}
    where selected > 0 and is_test = (policy_kind not in ('blanket', 'targeted'))
),

pools as (
    select
        policy_id,
        policy_kind,
        policy,
        outcome_id,
        {{ uplift.fine_pool('block_id') }} as cluster_id,
        sum(weight * selected) as n,
        sum(weight * selected * harm) as total,
        sum(selected * selected * harm_unseen) as unseen,
        sum(selected * selected * selected * harm_skew) as skew
    from policy_rows
    inner join {{ ref('uplift', 'int_uplift__side_scores') }} using (row_id, is_test, arm_id)
    where is_measured
    group by all
),

harms as (
    {{ uplift.mean_with_error('pools', ['policy_id', 'policy_kind', 'policy', 'outcome_id']) }}
),

guardrails as (
    {% set guardrails = [] %}
    {% for each in uplift.study().guardrails %}{% do guardrails.append([each.outcome_id, each.most]) %}{% endfor %}
    {{ uplift.constants({'outcome_id': 'int', 'guardrail': 'double'}, guardrails) }}
)

select
    harms.*,
    guardrail,
    case
        when guardrail is null then null
        -- The price of harm was set so that this holds.
        when policy_kind = 'targeted' and mean <= guardrail then 'within'
        when mean + {{ uplift.safety_margin() }} * coalesce(se, 0) <= guardrail then 'within'
        when mean <= guardrail then 'at_risk'
        else 'exceeded'
    end as status
from harms
left join guardrails using (outcome_id)

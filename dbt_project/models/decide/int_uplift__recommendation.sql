{% set study = uplift.study() %}
{% set rules = ref('uplift', 'int_uplift__rule_tree') %}

with

-- A policy that is not shown to keep to the guardrails is out of the running.
unsafe as (
    select policy from {{ ref('uplift', 'int_uplift__harms') }} where status != 'within'
),

estimates as (
    select * from {{ ref('uplift', 'int_uplift__policy_estimates') }}
    where policy not in (select policy from unsafe)
),

-- Treating nobody is a blanket policy too. The others have their arm's id.
best_blanket as (
    select *, greatest(policy_id, 0) as arm_id
    from estimates
    where policy_kind != 'targeted'
    order by expected_profit desc nulls last, policy_id
    limit 1
),

choice as (
    select
        best.arm_id,
        case
            {% if study.policy == 'rules' %}
                when (select count(*) from {{ rules }}) > 1 and 'rules' not in (select policy from unsafe) then 'rules'
            {% elif study.rankers[0].name == 'auto' %}
                when targeted.policy is null then best.policy
                -- auto is followed, unless the rows clearly refute it, or its list is all but the blanket policy.
                when best.list_lead < -2 * best.list_lead_se then best.policy
                when targeted.share_treated = 0 then 'treat_none'
                when {{ 'true' if study.money.is_limited else 'false' }} then 'targeted'
                when targeted.predicted_profit - best.predicted_profit > 0.03 * (select max(se) from estimates) then 'targeted'
            {% else %}
                -- Other learners do not shrink their scores, so they have to lead on the test rows.
                when
                    best.tested_lead > {{ 0 if study.money.is_limited else 0.5 }} * best.tested_lead_se
                    and targeted.expected_profit > 0 and targeted.share_treated > 0
                    then 'targeted'
            {% endif %}
            else best.policy
        end as policy
    from best_blanket as best
    left join estimates as targeted on targeted.policy_kind = 'targeted'
),

units as (
    select
        -- The same for the same rows in any order.
        md5(cast(bit_xor(hash(
            unit_id, arm
            {%- for outcome in study.outcomes %}, y{{ loop.index0 }}{% endfor %}
            {%- for feature in study.features %}, f{{ loop.index0 }}{% endfor %}
        )) as string)) as fingerprint
    from {{ ref('uplift', 'int_uplift__units') }}
)

select
    policy,
    case when policy = 'treat_none' then 0 else arm_id end as arm_id,
    fingerprint,
    clusters_are_whole,
    (select max(n_treated_arms) from {{ ref('uplift', 'int_uplift__arms') }}) as n_treated_arms
from choice cross join units cross join {{ ref('uplift', 'int_uplift__cluster_design') }}

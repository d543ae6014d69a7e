-- Errors are wanted for the profit, the targeted policy's lead and the outcome, which multiply dr_score by these.
{% set multipliers = ['selected * worth', '(targeted - selected) * worth', 'selected'] %}

with

sizes as (
    select
        is_test,
        {{ uplift.fine_pool('block_id') }} as cluster_id,
        sum(weight) as n_all,
        coalesce(sum(weight) filter (where is_valued), 0) as n
    from {{ ref('uplift', 'int_uplift__options') }}
    where arm_id = 1
    group by all
),

sums as (
    select
        policy_id,
        is_test,
        {{ uplift.fine_pool('block_id') }} as cluster_id,
        {% for multiplier in multipliers %}
            sum({{ ([multiplier] * 2) | join(' * ') }} * unseen) as unseen_{{ loop.index0 }},
            sum({{ ([multiplier] * 3) | join(' * ') }} * skew) as skew_{{ loop.index0 }},
        {% endfor %}
        sum(weight * selected) as treated,
        sum(weight * selected * cost) as planned_cost,
        sum(weight * selected * gain) as predicted_profit,
        sum(weight * selected * dr_score) as outcome,
        sum(weight * selected * worth * dr_score) as value,
        sum(weight * selected * (measured_cost - cost)) filter (where is_valued) as surprise
    from {{ ref('uplift', 'int_uplift__policy_rows') }}
    group by all
),

pools as (
    select
        sums.*,
        policy_kind,
        policy,
        n,
        n_all,
        coalesce(value - surprise, 0) - planned_cost * n / n_all as profit
    from sums
    inner join sizes using (is_test, cluster_id)
    inner join (select distinct policy_id, policy_kind, policy from {{ ref('uplift', 'int_uplift__policy_mixes') }}) as names
        using (policy_id)
),

cells as (
    select
        pools.policy_id,
        pools.is_test,
        pools.cluster_id,
        pools.n,
        {{ uplift.stack('position', {
            'total': ['pools.profit', 'targeted.profit - pools.profit', 'pools.outcome'],
            'unseen': ['pools.unseen_0', 'pools.unseen_1', 'pools.unseen_2'],
            'skew': ['pools.skew_0', 'pools.skew_1', 'pools.skew_2'],
        }) }}
    from pools
    left join pools as targeted
        on targeted.policy_kind = 'targeted' and pools.is_test = targeted.is_test and pools.cluster_id = targeted.cluster_id
),

errors as (
    {{ uplift.mean_with_error('cells', ['policy_id', 'is_test', 'position']) }}
),

spreads as (
    select
        policy_id,
        is_test,
        max(se) filter (where position = 0) as se,
        max(se) filter (where position = 1) as lead_se,
        max(se) filter (where position = 2) as outcome_se,
        max(lean) filter (where position = 0) as lean,
        max(lean) filter (where position = 1) as lead_lean,
        max(lean) filter (where position = 2) as outcome_lean,
        max(df) as df
    from errors
    group by policy_id, is_test
),

means as (
    select
        policy_id,
        policy_kind,
        policy,
        is_test,
        sum(treated) / sum(n_all) as share_treated,
        sum(planned_cost) / sum(n_all) as planned_cost,
        sum(predicted_profit) / sum(n_all) as predicted_profit,
        sum(outcome) / nullif(sum(n), 0) as outcome,
        sum(planned_cost) / sum(n_all) + sum(surprise) / nullif(sum(n), 0) as cost,
        sum(value - surprise) / nullif(sum(n), 0) - sum(planned_cost) / sum(n_all) as profit
    from pools
    group by policy_id, policy_kind, policy, is_test
)

select
    *,
    max(case when policy_kind = 'targeted' then profit end) over (partition by is_test) - profit as targeted_lead
from means
left join spreads using (policy_id, is_test)

{% set rules = ref('uplift', 'int_uplift__rule_tree') %}

with

-- A single rule is its arm's blanket policy, and a budget limits it as it does that one.
reach as (
    select max(mix) as mix
    from {{ ref('uplift', 'int_uplift__policy_mixes') }}
    where is_test and policy_id = (select case when count(*) > 1 then 99 else min(arm_id) end from {{ rules }})
),

valued_rows as (
    select
        rule_id,
        {{ uplift.fine_pool('block_id') }} as cluster_id,
        case when arm_id = 1 then weight else 0 end as n,
        weight * (worth * dr_score - measured_cost) as profit,
        worth * worth * unseen as unseen,
        worth * worth * worth * skew as skew,
        case when is_open and arm_id = rule_arm then mix else 0 end as by_rule,
        case when is_open and is_selected and arm_id = chosen_arm then 1 else 0 end as by_model
    from {{ ref('uplift', 'int_uplift__options') }}
    inner join {{ ref('uplift', 'int_uplift__rule_members') }} using (row_id)
    left join {{ ref('uplift', 'int_uplift__choices') }} using (decision_id)
    cross join reach
    where is_test and is_valued
),

pools as (
    select
        rule_id,
        cluster_id,
        sum(n) as n,
        sum(by_rule * profit) as total,
        sum(by_model * profit) as by_model,
        sum(by_rule * by_rule * unseen) as unseen,
        sum(by_rule * by_rule * by_rule * skew) as skew
    from valued_rows
    group by rule_id, cluster_id
),

profits as (
    {{ uplift.mean_with_error('pools', ['rule_id']) }}
),

sizes as (
    select rule_id, sum(n) / sum(sum(n)) over () as share, sum(by_model) / nullif(sum(n), 0) as model_mean
    from pools
    group by rule_id
)

select
    {{ uplift.run_columns(uplift.study()) }},
    rule_id,
    rule,
    words || ': ' || arm as description,
    arm,
    coalesce(share, 0) as share,
    cast(round(coalesce(share, 0) * population) as bigint) as n,
    mean * share * population as profit,
    {{ uplift.interval('mean * share * population', 'case when arm_id = 0 then 0 else profits.se * share * population end') }},
    model_mean * share * population as model_profit
from {{ rules }}
inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm_id)
left join sizes using (rule_id)
left join profits using (rule_id)
cross join (select max(population) as population from {{ ref('uplift', 'int_uplift__comparisons') }}) as size
order by rule_id

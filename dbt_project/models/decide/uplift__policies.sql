{% set study = uplift.study() %}

with

policy_values as (
    select * from {{ ref('uplift', 'int_uplift__policy_values') }}
),

tested as (
    select
        policy_id, policy_kind, policy, share_treated, outcome, outcome_se, planned_cost, cost, profit, se,
        targeted_lead, lead_se, df, outcome_lean, lean, lead_lean
    from policy_values
    where sample = 'test'

    union all

    select
        null, 'treat_none', 'treat_none', 0, 0, 0, 0, 0, 0, 0,
        max(profit), max(se), coalesce(max(df), 1), 0, 0, max(lean)
    from policy_values
    where sample = 'test' and policy_kind = 'targeted'

    union all

    -- With no test rows, a blanket policy still has its value on all rows.
    select
        policy_id, policy_kind, policy, share_treated, null, null, planned_cost, null, null, null,
        null, null, null, null, null, null
    from policy_values
    where sample = 'all' and policy_id not in (select policy_id from policy_values where sample = 'test')
),

on_all_rows as (
    select policy_id, profit as all_profit, se as all_se, df as all_df, lean as all_lean
    from policy_values
    where sample = 'all' and policy_kind = 'blanket'
)

select
    {{ uplift.run_columns(study) }},
    policy,
    {{ uplift.literal(study.outcomes[study.money.outcome_id].column) }} as outcome,
    share_treated,
    tested.outcome * population as incremental_outcome,
    {{ uplift.interval('tested.outcome * population', 'outcome_se * population', prefix='incremental_', lean='outcome_lean') }},
    -- Rounded, so that a budget spent to the last cent does not seem exceeded.
    round(planned_cost * population, 6) as planned_cost,
    round(cost * population, 6) as cost,
    profit * population as profit,
    {{ uplift.interval('tested.profit * population', 'tested.se * population') }},
    case when tested.cost > 0 then tested.profit / tested.cost end as roi,
    tested.outcome as incremental_outcome_per_unit,
    tested.cost as cost_per_unit,
    tested.profit as profit_per_unit,
    targeted_lead * population as targeted_lead,
    {{ uplift.interval('tested.targeted_lead * population', 'tested.lead_se * population', prefix='lead_', lean='lead_lean') }},
    all_profit * population as profit_all_rows,
    {{ uplift.interval('all_profit * population', 'all_se * population', 'all_df', prefix='all_rows_', lean='all_lean') }},
    policy = (select policy from {{ ref('uplift', 'int_uplift__recommendation') }}) as is_recommended
from tested
left join on_all_rows using (policy_id)
cross join (select max(population) as population from {{ ref('uplift', 'int_uplift__comparisons') }}) as size
order by case policy_kind when 'targeted' then 1 when 'blanket' then 2 when 'treat_none' then 3 else 4 end, policy_id

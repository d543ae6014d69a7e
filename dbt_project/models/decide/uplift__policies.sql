{% set study = uplift.study() %}

with

policy_values as (
    select * from {{ ref('uplift', 'int_uplift__policy_values') }}
),

tested as (
    select
        policy_id, policy_kind, policy, share_treated, outcome, outcome_se, planned_cost, cost, profit, se,
        targeted_lead, lead_se, df
    from policy_values
    where sample = 'test'

    union all

    select null, 'treat_none', 'treat_none', 0, 0, 0, 0, 0, 0, 0, max(profit), max(se), coalesce(max(df), 1)
    from policy_values
    where sample = 'test' and policy_kind = 'targeted'

    union all

    -- With no test rows, a blanket policy still has its value on all rows.
    select policy_id, policy_kind, policy, share_treated, null, null, planned_cost, null, null, null, null, null, null
    from policy_values
    where sample = 'all' and policy_id not in (select policy_id from policy_values where sample = 'test')
),

on_all_rows as (
    select policy_id, profit as all_profit, se as all_se, df as all_df
    from policy_values
    where sample = 'all' and policy_kind = 'blanket'
)

select
    {{ uplift.run_columns(study) }},
    policy,
    {{ uplift.literal(study.outcomes[study.money.outcome_id].column) }} as outcome,
    share_treated,
    tested.outcome * n_units as incremental_outcome,
    {{ uplift.interval('tested.outcome * n_units', 'outcome_se * n_units', prefix='incremental_', lean=0) }},
    -- Rounded, so that a budget spent to the last cent does not seem exceeded.
    round(planned_cost * n_units, 6) as planned_cost,
    round(cost * n_units, 6) as cost,
    profit * n_units as profit,
    {{ uplift.interval('tested.profit * n_units', 'tested.se * n_units', lean=0) }},
    case when tested.cost > 0 then tested.profit / tested.cost end as roi,
    tested.outcome as incremental_outcome_per_unit,
    tested.cost as cost_per_unit,
    tested.profit as profit_per_unit,
    targeted_lead * n_units as targeted_lead,
    {{ uplift.interval('tested.targeted_lead * n_units', 'tested.lead_se * n_units', prefix='lead_', lean=0) }},
    all_profit * n_units as profit_all_rows,
    {{ uplift.interval('all_profit * n_units', 'all_se * n_units', 'all_df', prefix='all_rows_', lean=0) }},
    policy = (select policy from {{ ref('uplift', 'int_uplift__recommendation') }}) as is_recommended
from tested
left join on_all_rows using (policy_id)
cross join (select max(n_units) as n_units from {{ ref('uplift', 'int_uplift__arms') }}) as population
order by case policy_kind when 'targeted' then 1 when 'blanket' then 2 when 'treat_none' then 3 else 4 end, policy_id

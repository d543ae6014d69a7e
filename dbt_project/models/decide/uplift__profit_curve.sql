-- Test units in the targeted policy's order, each with its best arm, whether or not that pays.
{% set study = uplift.study() %}

with

units as (
    select
        0 as pool,
        1 as n,
        draw,
        {{ uplift.pool('block_id') }} as cluster_id,
        {{ 'case when gain > 0 then gain / (cost + 1e-12) else gain end' if study.money.budget is number else 'gain' }}
            as priority,
        dr_score as outcome,
        measured_cost as cost,
        worth * dr_score - measured_cost as profit
    from {{ ref('uplift', 'int_uplift__policy_rows') }}
    where is_test and is_valued and policy_kind = 'targeted' and chance = 1
),

ranked as (
    {{ uplift.running_totals('units', ['pool'], 'priority', ['n'], ['draw']) }}  -- noqa: PRS
),

steps as (
    select
        ceil(100 * n_so_far / (select count(*) from units)) as step,
        cluster_id,
        count(*) as n,
        sum(outcome) as outcome,
        sum(cost) as cost,
        sum(profit) as profit
    from ranked
    group by 1, 2
),

cells as (
    select
        percent,
        cluster_id,
        n,
        0e0 as unseen,
        0e0 as skew,
        cast(step <= percent as int) * profit as total,
        cast(step <= percent as int) * outcome as outcome,
        cast(step <= percent as int) * cost as cost
    from steps
    cross join ({{ uplift.series('percent', 0, 100) }}) as percents
),

profits as (
    {{ uplift.mean_with_error('cells', ['percent']) }}
),

others as (
    select percent, sum(outcome) / sum(n) as outcome, sum(cost) / sum(n) as cost from cells group by percent
)

select
    {{ uplift.run_columns(study) }},
    percent / 1e2 as share,
    outcome * n_units as incremental_outcome,
    others.cost * n_units as cost,
    mean * n_units as profit,
    {{ uplift.interval('mean * n_units', 'case when percent = 0 then 0 else profits.se * n_units end') }},
    outcome as incremental_outcome_per_unit,
    others.cost as cost_per_unit,
    mean as profit_per_unit
from profits
inner join others using (percent)
cross join (select max(n_units) as n_units from {{ ref('uplift', 'int_uplift__arms') }}) as population
order by percent

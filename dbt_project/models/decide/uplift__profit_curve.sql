-- Test units in the targeted policy's order, each with its best arm, whether or not that pays.
-- Those who may not be treated come last, and add nothing.
{% set study = uplift.study() %}

with

units as (
    select
        0 as pool,
        weight as n,
        draw,
        row_id,
        {{ uplift.pool('block_id') }} as cluster_id,
        case when chance = 1 then priority else -1e100 end as priority,
        chance * weight * dr_score as outcome,
        chance * weight * measured_cost as cost,
        chance * weight * (worth * dr_score - measured_cost) as profit,
        chance * worth * worth * unseen as unseen,
        chance * worth * worth * worth * skew as skew
    from {{ ref('uplift', 'int_uplift__policy_rows') }}
    where
        is_test and is_valued and policy_kind = 'targeted'
        and arm_id = coalesce(chosen_arm, (select min(arm_id) from {{ ref('uplift', 'int_uplift__policy_mixes') }}))
),

ranked as (
    {{ uplift.running_totals('units', ['pool'], 'priority', ['n'], ['draw', 'row_id']) }}  -- noqa: PRS
),

steps as (
    select
        ceil(100 * n_so_far / (select sum(n) * (1 + 1e-10) from units)) as step,
        cluster_id,
        sum(n) as n,
        sum(outcome) as outcome,
        sum(cost) as cost,
        sum(profit) as profit,
        sum(unseen) as unseen,
        sum(skew) as skew
    from ranked
    group by 1, 2
),

cells as (
    select
        percent,
        cluster_id,
        n,
        cast(step <= percent as int) * unseen as unseen,
        cast(step <= percent as int) * skew as skew,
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
    outcome * population as incremental_outcome,
    others.cost * population as cost,
    mean * population as profit,
    {{ uplift.interval('mean * population', 'case when percent = 0 then 0 else profits.se * population end') }},
    outcome as incremental_outcome_per_unit,
    others.cost as cost_per_unit,
    mean as profit_per_unit
from profits
inner join others using (percent)
cross join (select max(population) as population from {{ ref('uplift', 'int_uplift__comparisons') }}) as size
order by percent

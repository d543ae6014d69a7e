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
    where is_test

    union all

    select
        -1, 'treat_none', 'treat_none', 0, 0, 0, 0, 0, 0, 0,
        max(profit), max(se), coalesce(max(df), 1), 0, 0, max(lean)
    from policy_values
    where is_test and policy_kind = 'targeted'

    union all

    -- With no test rows, a blanket policy still has its value on all rows.
    select
        policy_id, policy_kind, policy, share_treated, null, null, planned_cost, null, null, null,
        null, null, null, null, null, null
    from policy_values
    where not is_test and policy_id not in (select policy_id from policy_values where is_test)
),

on_all_rows as (
    select policy_id, profit as all_profit, {{ uplift.interval('profit', prefix='all_') }}
    from policy_values
    where not is_test
),

measured as (
    select
        tested.*,
        {{ uplift.interval('profit', 'tested.se', prefix='test_') }},
        all_profit,
        all_se,
        all_ci_lower,
        all_ci_upper,
        coalesce(expected_profit, profit) as expected_profit,
        coalesce(shrinkage, 0) as shrinkage,
        policy_kind = 'targeted' and {{ 'false' if study.test_split else 'true' }} as is_refitted,
        tested.policy = (select policy from {{ ref('uplift', 'int_uplift__recommendation') }}) as is_recommended
    from tested
    left join on_all_rows using (policy_id)
    left join (
        select policy_id, expected_profit, shrinkage from {{ ref('uplift', 'int_uplift__policy_estimates') }}
    ) as estimates using (policy_id)
),

-- The list's model is not one of those that were tested, so its interval also spans its own, out of fold.
-- A blanket policy's reaches as far again as it was shrunk.
widened as (
    select
        *,
        least(test_ci_lower, case when is_refitted then all_ci_lower end) + least(shrinkage, 0) as lowest,
        greatest(test_ci_upper, case when is_refitted then all_ci_upper end) + greatest(shrinkage, 0) as highest,
        case when policy_kind = 'blanket' then all_ci_lower + least(shrinkage, 0) end as all_lowest,
        case when policy_kind = 'blanket' then all_ci_upper + greatest(shrinkage, 0) end as all_highest
    from measured
),

-- The policy whose profit is in question: the recommended one or, against treating nobody, the likeliest to pay.
doubt as (
    select
        not coalesce(
            case when is_recommended then coalesce(all_lowest, lowest) > 0 else max(all_highest) over () < 0 end, false
        ) as is_undecided,
        -- Four times in five, an interval would then miss 0.
        power(2.8e0 * coalesce(all_se, test_se) / nullif(expected_profit, 0), 2) as times_the_rows
    from widened
    where policy_kind = 'blanket' or (is_recommended and policy_kind != 'treat_none')
    order by is_recommended desc, expected_profit desc, policy_id
    limit 1
)

select
    {{ uplift.run_columns(study) }},
    policy,
    {{ uplift.literal(study.outcomes[study.money.outcome_id].column) }} as outcome,
    share_treated,
    widened.outcome * population as incremental_outcome,
    {{ uplift.interval('widened.outcome * population', 'outcome_se * population', prefix='incremental_', lean='outcome_lean') }},
    -- Rounded, so that a budget spent to the last cent does not seem exceeded.
    round(planned_cost * population, 6) as planned_cost,
    round(cost * population, 6) as cost,
    profit * population as profit,
    test_se * population as se,
    lowest * population as ci_lower,
    highest * population as ci_upper,
    case when widened.cost > 0 then widened.profit / widened.cost end as roi,
    widened.outcome as incremental_outcome_per_unit,
    widened.cost as cost_per_unit,
    widened.profit as profit_per_unit,
    targeted_lead * population as targeted_lead,
    {{ uplift.interval('widened.targeted_lead * population', 'widened.lead_se * population', prefix='lead_', lean='lead_lean') }},
    case when policy_kind = 'blanket' then all_profit * population end as profit_all_rows,
    case when policy_kind = 'blanket' then all_se * population end as all_rows_se,
    all_lowest * population as all_rows_ci_lower,
    all_highest * population as all_rows_ci_upper,
    is_recommended,
    expected_profit * population as expected_profit,
    case when is_recommended and is_undecided then 'undecided' when is_recommended and not is_undecided then 'clear' end
        as certainty,
    case
        when is_recommended and is_undecided
            then cast(ceil(n_units * least(greatest(coalesce(times_the_rows, 1e4), 2), 1e4)) as bigint)
    end as rows_needed,
    cast(population as double) as population
from widened
left join doubt on true
cross join (
    select max(population) as population, max(n_units) as n_units from {{ ref('uplift', 'int_uplift__comparisons') }}
) as size
order by
    case policy_kind when 'targeted' then 0 when 'rules' then 1 when 'blanket' then 2 when 'treat_none' then 3 else 4 end,
    policy_id

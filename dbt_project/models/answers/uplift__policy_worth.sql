-- uplift__policies has several measurements of each policy. This has the one to quote.
with

-- The final model picks the list, and the models that were tested only approximate it.
listed as (
    select sum(case when expected_profit > 0 then n else 0 end) / sum(n) as list_share, sum(expected_cost) as list_cost
    from {{ ref('uplift', 'uplift__list_summary') }}
),

stated as (
    select
        *,
        case when is_recommended and policy = 'targeted' then list_share else share_treated end as share,
        case when is_recommended then list_cost else planned_cost end as stated_cost,
        coalesce(all_rows_ci_lower, ci_lower) as lowest,
        coalesce(all_rows_ci_upper, ci_upper) as highest
    from {{ ref('uplift', 'uplift__policies') }}
    cross join listed
)

select
    study,
    run_id,
    policy,
    outcome,
    is_recommended,
    cast(share as double) as share,
    cast(round(share * population) as bigint) as n,
    cast(coalesce(stated_cost, cost) as double) as cost,
    expected_profit as profit,
    case when lowest > expected_profit then expected_profit else lowest end as ci_lower,
    case when highest < expected_profit then expected_profit else highest end as ci_upper
from stated
order by is_recommended desc, expected_profit desc nulls last, policy

{% set study = uplift.study() %}

with

policy_values as (
    select * from {{ ref('uplift', 'int_uplift__policy_values') }}
),

on_all_rows as (
    select * from policy_values where not is_test
),

-- What a treated unit brings, and the noise in that which the arm does not share with the others.
arms as (
    select
        policy_id,
        share_treated,
        (profit + cost) / share_treated as revenue,
        power(se / share_treated, 2) * control.n / (control.n + own.n) as noise
    from on_all_rows
    inner join {{ ref('uplift', 'int_uplift__arms') }} as own on policy_id = own.arm_id
    inner join {{ ref('uplift', 'int_uplift__arms') }} as control on control.arm_id = 0
    where policy_kind = 'blanket' and share_treated > 0 and se > 0
),

-- The best of many arms looks better than it is, so each moves toward their mean by the share of its gap that is noise.
shrunk as (
    select policy_id, share_treated * (mean - revenue) * noise / (noise + real_spread) as shrinkage
    from arms
    cross join (
        select
            sum(revenue / noise) / sum(1 / noise) as mean,
            greatest(var_samp(revenue) - avg(noise), 0) + avg(noise) / (count(*) - 1) as real_spread
        from arms
        having count(*) > 1
    ) as across_arms
)

select
    policy_id,
    policy_kind,
    on_all_rows.policy,
    on_all_rows.share_treated,
    on_all_rows.predicted_profit,
    coalesce(shrinkage, 0) as shrinkage,
    case
        when policy_kind = 'blanket' then on_all_rows.profit + coalesce(shrinkage, 0)
        -- auto has already shrunk its scores. What it expects holds, within a standard error of what was measured.
        when {{ 'true' if study.rankers[0].name == 'auto' else 'false' }}
            then greatest(0, least(
                greatest(on_all_rows.predicted_profit, tested.profit - coalesce(tested.se, 0)),
                greatest(
                    tested.profit + coalesce(tested.se, 0),
                    {{ 'null' if study.test_split else 'on_all_rows.profit + coalesce(on_all_rows.se, 0)' }}
                )
            ))
        else tested.profit
    end as expected_profit,
    on_all_rows.se,
    tested.targeted_lead as tested_lead,
    tested.lead_se as tested_lead_se,
    on_all_rows.targeted_lead + on_all_rows.lead_lean * on_all_rows.lead_se as list_lead,
    on_all_rows.lead_se as list_lead_se
from on_all_rows
left join (select * from policy_values where is_test) as tested using (policy_id, policy_kind)
left join shrunk using (policy_id)

union all

select
    -1, 'treat_none', 'treat_none', 0, 0, 0, 0, 0,
    max(profit) filter (where is_test), max(se) filter (where is_test),
    max(profit + lean * se) filter (where not is_test), max(se) filter (where not is_test)
from policy_values
where policy_kind = 'targeted'

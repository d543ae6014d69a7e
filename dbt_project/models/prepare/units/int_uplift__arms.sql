with

arms as (
    select
        arm_id,
        arm_key,
        arm,
        min(first_line) as first_line
    from {{ ref('uplift', 'int_uplift__arm_spellings') }}
    where arm_id is not null
    group by arm_id, arm_key, arm
),

sizes as (
    select
        given_arm as arm_id,
        count(*) as n,
        count(distinct block_id) as n_groups,
        sum(weight / nullif(logged_probability, 0)) as n_implied,
        sum(power(weight / nullif(logged_probability, 0), 2)) as n_implied_squares
    from {{ ref('uplift', 'int_uplift__units') }}
    group by given_arm
),

-- An amount that is named for no arm applies to every one.
amounts as (
    select
        arms.arm_id,
        max(amount) filter (where setting = 'treatment.shares') as planned_share,
        max(amount) filter (where setting = 'economics.contact_cost') as contact_cost,
        max(amount) filter (where setting = 'economics.incentive') as incentive,
        max(amount) filter (where setting = 'economics.value') as value_factor
    from arms
    inner join {{ ref('uplift', 'int_uplift__named_arms') }} as named
        on coalesce(named.arm_key, arms.arm_key) = arms.arm_key
    group by arms.arm_id
)

select
    arms.*,
    coalesce(n, 0) as n,
    coalesce(n_groups, 0) as n_groups,
    cast(sum(n) over () as bigint) as n_units,
    max(arm_id) over () as n_treated_arms,
    n_implied,
    n_implied_squares,
    planned_share / sum(planned_share) over () as planned_share,
    contact_cost,
    coalesce(incentive, 0) as incentive,
    value_factor
from arms
left join sizes using (arm_id)
left join amounts using (arm_id)

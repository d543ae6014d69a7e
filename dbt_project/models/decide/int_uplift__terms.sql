with

averages as (
    select
        outcome_id,
        arm_id,
        sum(weight * mu_control) / sum(weight) as typical,
        sum(weight * (mu_treated - mu_control)) / sum(weight) as average_uplift,
        sum(weight * abs(list_score)) / sum(weight) as typical_uplift,
        sum(weight) filter (where y is not null) as w,
        sum(weight * weight) filter (where y is not null) as ww,
        sum(weight * y) as wy,
        sum(weight * y * y) as wyy
    from {{ ref('uplift', 'int_uplift__predictions') }}
    group by outcome_id, arm_id
)

select
    outcome_id,
    arm_id,
    arm,
    goal_sign,
    contact_cost,
    incentive,
    value_factor,
    typical,
    -- An uplift counts from half the typical one, and never from less than the noise in an average.
    case
        when typical_uplift is not null
            then greatest(typical_uplift / 2, 2 * sqrt(greatest(wyy / w - power(wy / w, 2), 0) * ww) / w)
    end as margin,
    average_uplift,
    -- An arm is not recommended to a population for which its effect cannot be estimated.
    is_supported as is_eligible
from {{ ref('uplift', 'int_uplift__comparisons') }}
inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm_id, arm)
inner join (select * from {{ ref('uplift', 'uplift__support') }} where estimand = 'ate') as support using (arm)
left join averages using (outcome_id, arm_id)

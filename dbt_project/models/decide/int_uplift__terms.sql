with

training as (
    select
        outcome_id,
        arm_id,
        avg(mu_control) as typical,
        avg(mu_treated - mu_control) as average_uplift,
        -- An uplift counts from half the typical one, and never from less than the noise in an average.
        case
            when count(score_0) > 0 then greatest(avg(abs(score_0)) / 2, 2 * stddev_pop(y) / sqrt(nullif(count(y), 0)))
        end as margin
    from {{ ref('uplift', 'int_uplift__predictions') }}
    where not is_test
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
    margin,
    average_uplift,
    -- An arm is not recommended to a population for which its effect cannot be estimated.
    is_supported as is_eligible
from {{ ref('uplift', 'int_uplift__comparisons') }}
inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm_id, arm)
inner join (select * from {{ ref('uplift', 'uplift__support') }} where estimand = 'ate') as support using (arm)
left join training using (outcome_id, arm_id)

with

used as (
    select * from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used' and stratum_id > 0
),

strata as (
    select
        stratum_id,
        cast(sum(distinct power(2, arm_id)) as bigint) as arms,
        count(distinct arm_id) = (select count(distinct arm_id) from used) as has_every_arm,
        -- The mean of 1 / probability squared is the variance that a row brings to a comparison.
        (count(distinct arm_id) - 1) * sum(weight) / nullif(sum(weight / power(nullif(probability, 0), 2)), 0) as learning_weight
    from used
    group by stratum_id
)

select
    stratum_id,
    case when not has_every_arm then arms end as open_arms,
    has_every_arm or not bool_or(has_every_arm) over () as speaks_for_all,
    learning_weight
from strata

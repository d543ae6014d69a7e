with

banded as (
    select
        *,
        least(floor(20 * p_treated / (p_treated + p_control)), 19) as band
    from {{ ref('uplift', 'int_uplift__assignment') }}
    where given_arm in (0, arm_id)
)

select
    {{ uplift.run_columns(uplift.study()) }},
    arm,
    band / 2e1 as propensity_from,
    (band + 1) / 2e1 as propensity_to,
    count(*) filter (where given_arm > 0) as n_treated,
    count(*) filter (where given_arm = 0) as n_control,
    count(*) filter (where lacks_treated or lacks_controls) as n_trimmed
from banded
inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm_id)
group by arm_id, arm, band
order by arm_id, band

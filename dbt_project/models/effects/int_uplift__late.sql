-- The offer is an instrument for taking it up: the effect of the offer, over its effect on take-up.
{% set shift = 'shift_modelled + shift_treated - shift_control' %}

with

shifts as (
    select outcome_id, arm_id, method, group_id, {{ shift }} as shift
    from {{ ref('uplift', 'int_uplift__shifts') }}
    where estimand = 'ate' and {{ 'true' if uplift.study().treatment.received else 'false' }}
),

covariances as (
    select outcome_id, arm_id, effect.method, sum(effect.shift * take_up.shift) as covariance
    from shifts as effect
    inner join shifts as take_up using (outcome_id, arm_id, group_id)
    where take_up.method = 'take_up' and effect.method in ('regression', 'ipw', 'aipw')
    group by outcome_id, arm_id, effect.method
),

take_up as (
    select outcome_id, arm_id, estimate as take_up, coalesce(power(se, 2), 0) as take_up_variance
    from {{ ref('uplift', 'int_uplift__estimates') }}
    where method = 'take_up'
),

parts as (
    select *, take_up > 4 * sqrt(take_up_variance) + 1e-9 as is_strong
    from {{ ref('uplift', 'int_uplift__estimates') }}
    inner join covariances using (outcome_id, arm_id, method)
    inner join take_up using (outcome_id, arm_id)
    where estimand = 'ate'
)

select
    outcome_id,
    arm_id,
    method,
    case when is_strong then estimate / take_up end as late,
    case when is_strong then
        sqrt(se * se - 2 * estimate / take_up * covariance + power(estimate / take_up, 2) * take_up_variance) / take_up
    end as late_se,
    {% for name, side in {'ci_lower': -1, 'ci_upper': 1}.items() %}
        case when is_strong then {{ uplift.ratio_end(side, 'estimate', 'se', 'take_up', 'take_up_variance', 'covariance') }} end
            as {{ name }},
    {% endfor %}
    case when is_strong then {{ uplift.p_value('estimate / se + lean') }} end as p_value,
    case when not is_strong then printf(
        'take-up is %+.1f points against the control, which is not clearly more', 100 * take_up
    ) end as reason
from parts

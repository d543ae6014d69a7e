{% set study = uplift.study() %}

with

estimands as (
    {{ uplift.estimands() }}
),

weighted as (
    select
        *,
        {{ uplift.is_target() }} as is_target,
        {{ uplift.is_trimmed() }} as is_trimmed,
        case when not {{ uplift.is_trimmed() }} then weight * {{ uplift.inverse_weight() }} end as balancing_weight
    from {{ ref('uplift', 'int_uplift__assignment') }}
    inner join (select row_id, weight from {{ ref('uplift', 'int_uplift__units') }}) as units using (row_id)
    cross join estimands
),

totals as (
    select
        arm_id,
        estimand,
        count(*) filter (where is_target) as n_target,
        count(*) filter (where is_target and is_trimmed) as n_trimmed,
        sum(weight) filter (where is_target and is_trimmed) / sum(weight) filter (where is_target) as trimmed_share,
        count(*) filter (where estimand = 'att' and is_target and match_weight = 0) as n_unmatched,
        {% for side, given in {'treated': 'arm_id', 'control': '0'}.items() %}
            power(sum(balancing_weight) filter (where given_arm = {{ given }}), 2)
            / sum(balancing_weight * balancing_weight) filter (where given_arm = {{ given }})
                as effective_n_{{ side }}{{ ',' if not loop.last }}
        {% endfor %}
    from weighted
    group by arm_id, estimand
),

judged as (
    select
        *,
        case
            when trimmed_share > 0.1
                then printf('%.0f%% of the units that it is about have no counterparts in the other arm', 100 * trimmed_share)
            when n_target > 0 and least(coalesce(effective_n_treated, 0), coalesce(effective_n_control, 0)) < 5
                then 'after weighting, an arm counts as fewer than 5 units'
            when estimand != 'ate' and n_treated_arms > 1 and {{ 'true' if study.treatment.assignment_probability else 'false' }}
                then 'with several arms, only the probability of the arm that a unit got is logged'
        end as reason
    from {{ ref('uplift', 'int_uplift__arms') }}
    cross join estimands
    left join totals using (arm_id, estimand)
    where arm_id > 0
)

select
    {{ uplift.run_columns(study) }},
    arm,
    estimand,
    n_target,
    n_trimmed,
    case when estimand = 'att' then n_unmatched end as n_unmatched,
    effective_n_treated,
    effective_n_control,
    reason is null as is_supported,
    reason
from judged
order by arm_id, estimand

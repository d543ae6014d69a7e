with

headlines as (
    select
        outcome,
        arm,
        {% for estimand in ['ate', 'att', 'atc'] %}
            max(estimate) filter (where is_headline and estimand = '{{ estimand }}') as {{ estimand }},
        {% endfor %}
        max(estimate) filter (where method = 'naive' and estimand = 'ate') as naive
    from {{ ref('uplift', 'uplift__effects') }}
    group by outcome, arm
)

select
    study,
    run_id,
    outcome,
    arm,
    naive,
    ate,
    naive - att as selection_bias,
    naive - atc as selection_bias_treated,
    att - ate as heterogeneity_bias
from headlines
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome, arm)
order by outcome_id, arm_id

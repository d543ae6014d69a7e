-- Units of the other arms are here too: leaving them out would change the population wherever
-- probabilities vary.
{{ config(materialized='view') }}
{% set study = uplift.study() %}
{% set is_observational = study.design == 'observational' %}

with

support as (
    select arm_id, is_supported
    from {{ ref('uplift', 'uplift__support') }}
    inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm)
    where estimand = 'ate'
),

probabilities as (
    select
        predictions.*,
        {% if is_observational %}
            p_treated,
            p_control,
            logistic_p_treated,
            logistic_p_control,
            lacks_treated,
            lacks_controls,
            match_weight,
            propensity_cell
        {% else %}
            {% for side, given in {'treated': 'arm_id', 'control': '0'}.items() %}{% for prefix in ['', 'logistic_'] %}
                case
                    when given_arm = {{ given }} then coalesce(logged_probability, share)
                    else 1 - coalesce(logged_probability, share)
                end as {{ prefix }}p_{{ side }},
            {% endfor %}{% endfor %}
            false as lacks_treated,
            false as lacks_controls,
            0e0 as match_weight,
            0 as propensity_cell
        {% endif %}
    from {{ ref('uplift', 'int_uplift__predictions') }} as predictions
    {% set assignment, shares = ref('uplift', 'int_uplift__assignment'), ref('uplift', 'int_uplift__shares') %}
    {% if is_observational %}
        inner join {{ assignment }} as assignment using (row_id, arm_id, given_arm)
    {% else %}
        inner join {{ shares }} as shares using (outcome_id, is_test, given_arm)
    {% endif %}
),

weighted as (
    select
        *,
        case given_arm when arm_id then true when 0 then false end as is_treated,
        -- Rankings are judged where the arms overlap, and not at all if that is too little of the data.
        not (lacks_treated or lacks_controls) and is_supported as has_overlap,
        case
            when lacks_treated or lacks_controls then 0
            when given_arm = arm_id then 1 / nullif(p_treated, 0)
            when given_arm = 0 then 1 / nullif(p_control, 0)
            else 0
        end as inverse_probability
    from probabilities
    inner join support using (arm_id)
)

select
    *,
    -- Within a group, units weigh alike unless their probabilities vary.
    {{ 'inverse_probability' if is_observational or study.treatment.assignment_probability else '1e0' }} as weight,
    -- Taking off the expected outcome removes the confounding that weights leave in a small group.
    y{{ ' - mu_control' if is_observational }} as adjusted_y,
    mu_treated + case when is_treated then inverse_probability else 0 end * (y - mu_treated) as dr_treated,
    mu_treated - mu_control
    + inverse_probability * case when is_treated then y - mu_treated else mu_control - y end as dr_score
from weighted

-- Units of the other arms are here too: leaving them out would change the population wherever
-- probabilities vary. Lookups are left joins, after which DuckDB still knows how many rows there are.
{{ config(materialized='view') }}
{% set study = uplift.study() %}
{% set is_observational = study.design == 'observational' %}
{% set assignment, shares = ref('uplift', 'int_uplift__assignment'), ref('uplift', 'int_uplift__shares') %}

with

support as (
    select arm_id, is_supported
    from {{ ref('uplift', 'uplift__support') }}
    inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm)
    where estimand = 'ate'
),

sizes as (
    select
        outcome_id,
        arm_id,
        nullif(sum(totals.n) filter (where given_arm > 0), 0) as all_treated,
        nullif(sum(totals.n) filter (where given_arm = 0), 0) as all_control
    from {{ ref('uplift', 'int_uplift__outcome_totals') }} as totals
    inner join support on given_arm in (0, arm_id)
    group by outcome_id, arm_id
),

skews as (
    select
        *,
        power(all_treated, 3) * {{ uplift.lopsidedness('all_treated', 'all_control') }} as treated_skew,
        power(all_control, 3) * {{ uplift.lopsidedness('all_treated', 'all_control') }} as control_skew
    from sizes
),

arm_shares as (
    select
        outcome_id,
        is_test,
        stratum_id,
        arm_id,
        max(share) filter (where given_arm > 0) as share_treated,
        max(share) filter (where given_arm = 0) as share_control
    from {{ shares }}
    inner join support on given_arm in (0, arm_id)
    group by all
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
                {% if study.treatment.assignment_probability %}
                    case when given_arm = {{ given }} then probability else 1 - probability end as {{ prefix }}p_{{ side }},
                {% else %}
                    share_{{ side }} as {{ prefix }}p_{{ side }},
                {% endif %}
            {% endfor %}{% endfor %}
            -- A stratum may have this outcome for one side only.
            stratum_id > 0 and coalesce(share_treated * share_control, 0) = 0 as lacks_treated,
            stratum_id > 0 and coalesce(share_treated * share_control, 0) = 0 as lacks_controls,
            0e0 as match_weight,
            0 as propensity_cell
        {% endif %}
    from {{ ref('uplift', 'int_uplift__predictions') }} as predictions
    {% if is_observational %}
        inner join {{ assignment }} as assignment using (row_id, arm_id, given_arm)
    {% else %}
        left join arm_shares using (outcome_id, is_test, stratum_id, arm_id)
    {% endif %}
),

weighted as (
    select
        *,
        case given_arm when arm_id then true when 0 then false end as is_treated,
        -- Rankings are judged where the arms overlap, and not at all if that is too little of the data.
        not (lacks_treated or lacks_controls) and is_supported as has_overlap,
        y - case when given_arm = arm_id then mu_treated else mu_control end as residual,
        case
            when lacks_treated or lacks_controls then 0
            when given_arm = arm_id then 1 / nullif(p_treated, 0)
            when given_arm = 0 then 1 / nullif(p_control, 0)
            else 0
        end as inverse_probability
    from probabilities
    left join support using (arm_id)
    left join skews using (outcome_id, arm_id)
)

select
    *,
    -- Within a group, this makes each side resemble the whole group.
    weight * {{ 'inverse_probability' if is_observational or study.probabilities_vary else '1e0' }} as balancing_weight,
    -- Taking off the expected outcome removes the confounding that weights leave in a small group.
    y{{ ' - mu_control' if is_observational }} as adjusted_y,
    mu_treated + case when is_treated then inverse_probability else 0 end * residual as dr_treated,
    mu_treated - mu_control + inverse_probability * case when is_treated then residual else -residual end as dr_score,
    -- What the unit adds to the allowance for skew in a weighted sum of dr_score.
    pull * pull
    * case when is_treated then all_treated / all_control - 1 else all_control / all_treated - 1 end as unseen,
    pull * pull * pull * case when is_treated then treated_skew else control_skew end as skew
from (select *, weight * inverse_probability * residual as pull from weighted) as pulled

{#- One row per unit and treated arm of `predictions`: what treating it is expected to gain and cost.
    With `measured`, also what the doubly robust scores say that it did. -#}
{% macro options(predictions, study, measured=false) %}
    {%- set paid_on = study.money.incentive_outcome_id -%}
    {%- set is_joined = paid_on is number and paid_on != study.money.outcome_id -%}
    {%- set paid = 'paid' if is_joined else 'main' -%}
    with

    priced as (
        select
            main.row_id, main.unit_id, main.cluster, main.draw, main.arm_id, main.mu_control,
            terms.is_eligible, terms.contact_cost, terms.margin, terms.typical, terms.goal_sign,
            -- Where nothing was learned, every unit has the average uplift.
            coalesce(main.score_0, terms.average_uplift) as uplift,
            main.unit_value * terms.value_factor * terms.goal_sign as worth,
            terms.contact_cost + terms.incentive * greatest({{ paid }}.mu_treated, 0) as cost
            {%- if measured %},
            main.is_test, main.block_id, main.dr_score, main.y is not null as is_valued,
            terms.contact_cost + terms.incentive * coalesce({{ paid }}.dr_treated, {{ paid }}.mu_treated) as measured_cost
            {%- endif %}
        from {{ predictions }} as main
        inner join {{ ref('uplift', 'int_uplift__terms') }} as terms
            on main.outcome_id = terms.outcome_id and main.arm_id = terms.arm_id
        {%- if is_joined %}
        inner join {{ predictions }} as paid
            on main.row_id = paid.row_id and main.arm_id = paid.arm_id and paid.outcome_id = {{ paid_on }}
        {%- endif %}
        where main.outcome_id = {{ study.money.outcome_id }}
    )

    select *, worth * uplift - cost as gain from priced
{% endmacro %}


{#- A unit's predicted group, from its uplift, its untreated outcome and int_uplift__terms. -#}
{% macro quadrant(uplift_) -%}
    case
        when margin is null then null
        when goal_sign * {{ uplift_ }} > margin then 'persuadable'
        when goal_sign * {{ uplift_ }} < -margin then 'sleeping_dog'
        when goal_sign * (mu_control - typical) > 0 then 'sure_thing'
        else 'lost_cause'
    end
{%- endmacro %}

{#- One row per unit and treated arm of `predictions`: its uplift, what that is worth, and `paid_outcome`,
    what the models expect of the outcome that the incentive is paid on. With `measured`, also what happened. -#}
{% macro prices(predictions, study, measured=false) %}
    {%- set paid_on = study.money.incentive_outcome_id -%}
    {%- set is_joined = paid_on is number and paid_on != study.money.outcome_id -%}
    {%- set paid = 'paid' if is_joined else 'main' -%}
    with

    priced as (
        select
            main.row_id, main.unit_id, main.cluster, main.arm_id, main.mu_control, main.draw as own_draw,
            {{ 'main.weight' if measured else '1e0' }} as weight,
            {{ 'main.is_test' if measured else 'false' }} as is_test,
            terms.is_eligible, terms.contact_cost, terms.incentive, terms.margin, terms.typical, terms.goal_sign,
            -- Where nothing was learned, every unit has the average uplift.
            coalesce(main.score_0, terms.average_uplift) as uplift,
            main.unit_value * terms.value_factor * terms.goal_sign as worth,
            -- The uplift that a unit is chosen for is also paid for.
            greatest(coalesce({{ paid }}.mu_control + {{ paid }}.score_0, {{ paid }}.mu_treated), 0) as paid_outcome,
            {{ paid }}.mu_treated as paid_mu_treated
            {%- if measured %},
            main.step, main.block_id, main.dr_score, main.unseen, main.skew, main.y is not null as is_valued,
            case when {{ paid }}.is_treated then {{ paid }}.y end as paid_y,
            {{ paid }}.inverse_probability,
            terms.contact_cost + terms.incentive * coalesce({{ paid }}.dr_treated, {{ paid }}.mu_treated) as measured_cost
            {%- endif %}
        from {{ predictions }} as main
        inner join {{ ref('uplift', 'int_uplift__terms') }} as terms
            on main.outcome_id = terms.outcome_id and main.arm_id = terms.arm_id
        {%- if is_joined %}
        inner join {{ predictions }} as paid
            on main.row_id = paid.row_id and main.arm_id = paid.arm_id and paid.outcome_id = {{ paid_on }}
            {{- ' and main.is_test = paid.is_test' if measured }}
        {%- endif %}
        where main.outcome_id = {{ study.money.outcome_id }}
    )

    -- A budget buys in order of value per cost. Each grade, from -200 to 200, is about 4% more of that.
    select
        *,
        case when incentive > 0 then cast(sign(worth * uplift) * least(200, round(
            25 * ln(1 + abs(worth * uplift) / (contact_cost + incentive * paid_outcome + 1e-12))
        )) as int) end as grade
    from priced
{% endmacro %}

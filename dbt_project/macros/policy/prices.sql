{#- One row per listing of a unit and treated arm: its uplift, what that is worth, what it is expected to be
    paid, and what happened. -#}
{% macro prices(study) %}
    {%- set listings = ref('uplift', 'int_uplift__listings') -%}
    {%- set paid_on = study.money.incentive_outcome_id -%}
    {%- set is_joined = paid_on is number and paid_on != study.money.outcome_id -%}
    {%- set paid = 'paid' if is_joined else 'main' -%}
    with

    priced as (
        select
            main.row_id, main.unit_id, main.cluster, main.arm_id, main.draw as own_draw, main.weight, main.is_test,
            terms.is_eligible, terms.contact_cost, terms.incentive,
            -- Where nothing was learned, every unit has the average uplift.
            coalesce(main.score_0, terms.average_uplift) as uplift,
            main.unit_value * terms.value_factor * terms.goal_sign as worth,
            {{ uplift.paid_outcome(paid ~ '.mu_control', paid ~ '.score_0', paid ~ '.mu_treated') }} as paid_outcome,
            {{ paid }}.mu_treated as paid_mu_treated,
            main.step, main.block_id, main.dr_score, main.unseen, main.skew, main.y is not null as is_valued,
            case when {{ paid }}.is_treated then {{ paid }}.y end as paid_y,
            {{ paid }}.inverse_probability,
            terms.contact_cost + terms.incentive * coalesce({{ paid }}.dr_treated, {{ paid }}.mu_treated) as measured_cost
        from {{ listings }} as main
        left join {{ ref('uplift', 'int_uplift__terms') }} as terms
            on main.outcome_id = terms.outcome_id and main.arm_id = terms.arm_id
        {%- if is_joined %}
        inner join {{ listings }} as paid
            on main.row_id = paid.row_id and main.arm_id = paid.arm_id and paid.outcome_id = {{ paid_on }}
            and main.is_test = paid.is_test
        {%- endif %}
        where main.outcome_id = {{ study.money.outcome_id }}
    )

    select *, {{ uplift.grade() }} as grade from priced
{% endmacro %}

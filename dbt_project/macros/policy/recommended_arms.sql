{#- The recommended policy applied to `drawn`, the options inside `send_list`, as `allocate` returns it. -#}
{% macro recommended_arms(drawn, study) %}
    {%- set has_budget = study.money.budget is number -%}
    with

    open_options as (
        select *, {{ uplift.uniform("'pick:' || draw_key") if has_budget else '0e0' }} as pick
        from {{ drawn }}
        where is_open and (policy_name = 'targeted' or arm_id = policy_arm)
    ),

    candidates as (
        select
            decision_id, arm_id, 0 as pool, cost,
            -- Either direction is random; these keep the list that a stored salt stands for.
            case when policy_name = 'targeted' or {{ study.money.is_new_budget or false }} then pick else -pick end as draw,
            -- A blanket policy that cannot afford everybody draws lots, as it was valued: all get one price.
            -- Under a budget that it was not valued with, the model's order is the better guess.
            case
                when policy_name = 'targeted' then gain
                else cost * {{ '(2 + atan(gain / (cost + 1e-9) / 100))' if study.money.is_new_budget else '1' }}
            end as gain
            {%- if has_budget %},
            {{ uplift.number(study.money.budget) }} - (
                select coalesce(sum(weight * cost), 0) from {{ drawn }} where explored_arm = arm_id and exclusion is null
            ) as budget
            {%- endif %}
        from ({{ uplift.decisions('open_options', ['pick', 'policy_name']) }}) as decisions
        where policy_name != 'targeted' or gain > 0
    )

    select * from (
        {{ uplift.allocate('candidates', has_budget, '(select ' ~ uplift.uniform("'spin:' || salt") ~ ' from policy)') }}
    ) as allocated
{% endmacro %}

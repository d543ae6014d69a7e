{#- The recommended policy applied to `options`, with its hold-back and exploration: a row per unit.
    `salt` is SQL for the text that this campaign's draws start from. -#}
{% macro send_list(options, study, salt) %}
    {%- set hold, explore = uplift.number(study.audience.control_share), uplift.number(study.audience.explore_share) -%}
    {%- set has_budget = study.money.budget is number -%}
    {%- set pick = uplift.uniform("'pick:' || draw_key") if has_budget else '0e0' -%}
    with

    policy as (
        select arm_id as policy_arm, policy as policy_name, clusters_are_whole, n_treated_arms, {{ salt }} as salt
        from {{ ref('uplift', 'int_uplift__recommendation') }}
    ),

    keyed as (
        select
            options.*,
            policy.*,
            salt || coalesce(':cluster:' || case when clusters_are_whole then cluster end, ':unit:' || unit_id) as draw_key
        from {{ options }} as options cross join policy
    ),

    drawn as (
        select
            *,
            case when {{ explore }} > 0 then
                floor({{ uplift.uniform("'explore:' || draw_key") }} / {{ explore }} * (n_treated_arms + 1))
            end as explored_arm
        from keyed
    ),

    candidates as (
        select
            row_id, arm_id, {{ pick if has_budget else '0e0' }} as draw, 0 as pool, cost,
            -- A blanket policy that cannot afford everybody takes them in random order, as it was valued.
            -- Under a budget that it was not valued with, the model's order is the better guess.
            case
                when policy_name = 'targeted' then gain
                else (cost + 1e-9) * (2 + {{ 'atan(gain / (cost + 1e-9) / 100)' if study.money.is_new_budget else pick }})
            end as gain
            {%- if has_budget %},
            {{ uplift.number(study.money.budget) }} - (select coalesce(sum(cost), 0) from drawn where explored_arm = arm_id)
                as budget
            {%- endif %}
        from keyed
        where is_eligible and case when policy_name = 'targeted' then gain > 0 else arm_id = policy_arm end
    ),

    chosen as (
        {{ uplift.allocate('candidates', has_budget) }}
    ),

    shown as (
        select row_id, coalesce(chosen.arm_id, best.arm_id) as arm_id, coalesce(chosen.arm_id, 0) as best_id
        from ({{ uplift.best_arm(options) }}) as best
        left join chosen using (row_id)
    ),

    sent as (
        select
            *,
            case
                when explored_arm <= n_treated_arms then explored_arm
                when best_id = 0 then 0
                when {{ uplift.uniform("'hold:' || draw_key") }} < {{ hold }} then 0
                else best_id
            end as send_id
        from drawn
        inner join shown using (row_id, arm_id)
    )

    select
        row_id,
        unit_id,
        cluster,
        best.arm as best_arm,
        send.arm as send_arm,
        {{ explore }} / (sent.n_treated_arms + 1) + (1 - {{ explore }}) * case
            when send_id = best_id then case when best_id = 0 then 1 else 1 - {{ hold }} end
            when send_id = 0 then {{ hold }}
            else 0
        end as assignment_probability,
        uplift,
        case when best_id > 0 then gain else 0 end as expected_profit,
        case when best_id > 0 then cost else 0 end as expected_cost,
        {{ uplift.quadrant('uplift') }} as quadrant,
        salt
    from sent
    inner join {{ ref('uplift', 'int_uplift__arms') }} as best on best_id = best.arm_id
    inner join {{ ref('uplift', 'int_uplift__arms') }} as send on send_id = send.arm_id
{% endmacro %}

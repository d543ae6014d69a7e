{#- The recommended policy applied to `options`, with its hold-back and exploration: a row per unit.
    `salt` is SQL for the text that this campaign's draws start from. -#}
{% macro send_list(options, study, salt) %}
    {%- set hold, explore = uplift.number(study.audience.control_share), uplift.number(study.audience.explore_share) -%}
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

    chosen as (
        {{ uplift.recommended_arms('drawn', study) }}
    ),

    -- An arm that a unit may not get is missing here, so a draw of it leaves the unit with the control.
    chances as (
        select
            row_id,
            arm_id,
            is_chosen,
            explored_arm <= n_treated_arms as is_explored,
            case
                when explored_arm <= n_treated_arms then explored_arm = arm_id
                when is_chosen then {{ uplift.uniform("'hold:' || draw_key") }} >= {{ hold }}
            end as is_sent,
            {{ explore }} / (n_treated_arms + 1) + (1 - {{ explore }}) * (1 - {{ hold }}) * coalesce(chance, 0) as chance
        from drawn
        left join chosen using (decision_id, arm_id)
        where exclusion is null
    ),

    sends as (
        select
            row_id,
            max(arm_id) filter (where is_chosen) as best_id,
            max(arm_id) filter (where is_sent) as send_id,
            bool_or(is_explored) as is_explored,
            coalesce(max(chance) filter (where is_sent), 1 - sum(chance)) as chance
        from chances
        group by row_id
    ),

    -- Why the policy could give a unit nothing: every arm that it gives is closed to the unit.
    excluded as (
        select row_id, min(exclusion) as reason
        from keyed
        where exclusion is not null and (policy_arm in (0, arm_id) or policy_name = 'targeted')
        group by row_id, policy_name, policy_arm, n_treated_arms
        having count(*) = case when policy_arm = 0 or policy_name = 'targeted' then n_treated_arms else 1 end
    ),

    shown as (
        select row_id, coalesce(best_id, best.arm_id) as arm_id, best_id, send_id, is_explored, chance, reason
        from ({{ uplift.best_arm(options, 'row_id') }}) as best
        left join sends using (row_id)
        left join excluded using (row_id)
    )

    select
        row_id,
        unit_id,
        cluster,
        best.arm as best_arm,
        send.arm as send_arm,
        case
            when is_explored then 'explored'
            when send_id > 0 then 'send'
            when best_id > 0 then 'held_back'
            else coalesce(reason, 'not_chosen')
        end as status,
        round(coalesce(chance, 1), 12) as assignment_probability,
        uplift,
        case when best_id > 0 then weight * gain else 0 end as expected_profit,
        case when best_id > 0 then weight * cost else 0 end as expected_cost,
        {{ uplift.quadrant('uplift') }} as quadrant,
        salt
    from keyed
    inner join shown using (row_id, arm_id)
    inner join {{ ref('uplift', 'int_uplift__arms') }} as best on coalesce(best_id, 0) = best.arm_id
    inner join {{ ref('uplift', 'int_uplift__arms') }} as send on coalesce(send_id, 0) = send.arm_id
{% endmacro %}

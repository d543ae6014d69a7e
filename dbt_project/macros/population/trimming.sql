{#- The trimming rule, for a row of int_uplift__arms: under a 1% chance of the arm, or under a tenth of a
    rare arm's share. -#}
{% macro least_chance() -%}
    least(1e-2, n / n_units / 10)
{%- endmacro %}


{#- The rule over rows with p_treated, p_control and arm_id. -#}
{% macro with_trimming(relation) %}
    {%- set arms = ref('uplift', 'int_uplift__arms') -%}
    select
        chances.*,
        p_treated < least_chance as lacks_treated,
        p_control < (select {{ uplift.least_chance() }} from {{ arms }} where arm_id = 0) as lacks_controls
    from {{ relation }} as chances
    inner join (select arm_id, {{ uplift.least_chance() }} as least_chance from {{ arms }}) as arms on chances.arm_id = arms.arm_id
{% endmacro %}


{#- The rule for one arm, over a row with each arm's log odds against the control. -#}
{% macro is_too_unlikely(arm, arms) -%}
    {%- set limits = uplift.fetch(
        ref('uplift', 'int_uplift__arms'), 'cast(' ~ uplift.least_chance() ~ ' as string) as chance', 'order by arm_id'
    ) -%}
    {%- set total = '(1 + ' ~ uplift.each_arm('exp(odds_#)', arms, ' + ') ~ ')' -%}
    coalesce(
        1 < {{ uplift.number(limits[0].chance) }} * {{ total }} or exp(odds_{{ arm }}) < {{ uplift.number(limits[arm].chance) }} * {{ total }},
        false
    )
{%- endmacro %}

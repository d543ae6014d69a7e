{#- The trimming rule, over rows with p_treated, p_control and arm_id: under a 1% chance of an arm, or
    under a tenth of a rare arm's share. -#}
{% macro with_trimming(relation) %}
    {%- set arms = ref('uplift', 'int_uplift__arms') -%}
    select
        chances.*,
        p_treated < least(1e-2, arms.n / arms.n_units / 10) as lacks_treated,
        p_control < least(1e-2, (select n / n_units / 10 from {{ arms }} where arm_id = 0)) as lacks_controls
    from {{ relation }} as chances
    inner join {{ arms }} as arms on chances.arm_id = arms.arm_id
{% endmacro %}

{#- Expressions over rows that have `estimand`, given_arm, arm_id and the trimming flags. -#}

{% macro estimands() -%}
    select * from (values ('ate'), ('att'), ('atc')) as estimands (estimand)
{%- endmacro %}


{#- Whether the estimand is about this unit. -#}
{% macro is_target() -%}
    (estimand = 'ate' or given_arm = case estimand when 'att' then arm_id else 0 end)
{%- endmacro %}


{#- The effect on the treated needs controls like them, and the other way round. -#}
{% macro is_trimmed() -%}
    ((lacks_controls and estimand != 'atc') or (lacks_treated and estimand != 'att'))
{%- endmacro %}


{#- The weight that makes a treated or control unit's arm resemble the estimand's units. -#}
{% macro inverse_weight(p_treated='p_treated', p_control='p_control') -%}
    (case estimand when 'ate' then 1 when 'att' then {{ p_treated }} else {{ p_control }} end
    / case given_arm when arm_id then {{ p_treated }} when 0 then {{ p_control }} end)
{%- endmacro %}

{#- Expressions over a row that has a column for each treated arm. In a `template`, # stands for the arm's id. -#}

{% macro of_arm(arm_id, template, arms) -%}
    case {{ arm_id }} {%- for arm in arms %} when {{ arm }} then {{ template | replace('#', arm) }}{% endfor %} end
{%- endmacro %}


{#- The arm with the highest value, the first of equals; NULL if no arm has one. -#}
{% macro top_arm(template, arms) -%}
    {%- if arms | length == 1 -%}
        case when {{ template | replace('#', 1) }} is not null then 1 end
    {%- else -%}
        case greatest({% for arm in arms %}coalesce({{ template | replace('#', arm) }}, -1e300){{ ', ' if not loop.last }}{% endfor %})
            {%- for arm in arms %} when {{ template | replace('#', arm) }} then {{ arm }}{% endfor %} end
    {%- endif -%}
{%- endmacro %}


{% macro each_arm(template, arms, separator=', ') -%}
    {%- for arm in arms %}{{ template | replace('#', arm) }}{{ separator if not loop.last }}{% endfor -%}
{%- endmacro %}


{% macro arm_label(arm_id) -%}
    case coalesce({{ arm_id }}, 0)
        {%- for arm in uplift.fetch(ref('uplift', 'int_uplift__arms'), 'arm_id, arm', 'order by arm_id') or [{'arm_id': 0, 'arm': ''}] %}
        when {{ arm.arm_id }} then {{ uplift.literal(arm.arm) }}
        {%- endfor %}
    end
{%- endmacro %}


{#- `column` of the rule that a row of an encoded relation meets, or 0. -#}
{% macro by_rule(column) -%}
    case
        {%- for rule in uplift.fetch(ref('uplift', 'int_uplift__rule_tree'), rest='order by rule_id') %}
        when {{ rule.encoded_rule }} then {{ rule[column] }}
        {%- else %}
        when false then 0
        {%- endfor %}
        else 0
    end
{%- endmacro %}

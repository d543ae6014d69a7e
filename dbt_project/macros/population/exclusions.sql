{#- Whether a row of an encoded relation is in one of `gaps`, the rows of int_uplift__gaps, that lack `arm_id`.
    None stands for the control. -#}
{% macro in_gap(gaps, arm_id) -%}
    {%- set score -%}
        floor(0e0
            {%- for term in gaps if term.gap_id is none %}
            + coalesce({{ uplift.number(term.coefficient) }} * (f{{ term.feature_id }} - {{ uplift.number(term.centre) }}), 0)
            {%- endfor -%}
        )
    {%- endset -%}
    (false
    {%- for gap_id, rows in gaps | rejectattr('gap_id', 'none') | selectattr('arm_id', 'eq', arm_id) | groupby('gap_id') %}
        or ({% for row in rows %}{{ uplift.meets(row, score) }}{{ ' and ' if not loop.last }}{% endfor %})
    {%- endfor -%}
    )
{%- endmacro %}


{% macro stored_gaps() %}
    {{ return(uplift.fetch(
        ref('uplift', 'int_uplift__gaps'),
        'gap_id, arm_id, feature_id, level_key, is_inside, ' ~ uplift.as_strings(['low', 'high', 'coefficient', 'centre'])
    ) | list) }}
{% endmacro %}


{#- One condition of a gap as SQL. One that names no feature is about the `score`. -#}
{% macro meets(row, score) -%}
    {%- set value = score if row.feature_id is none else 'f' ~ row.feature_id -%}
    {{ 'not ' if not row.is_inside }}({{ value }} is not null
    {%- if row.low is not none %} and {{ value }} > {{ uplift.number(row.low) }}{% endif -%}
    {%- if row.high is not none %} and {{ value }} < {{ uplift.number(row.high) }}{% endif -%}
    {%- if row.level_key is not none %} and level_key{{ row.feature_id }} = {{ uplift.literal(row.level_key) }}{% endif -%}
    )
{%- endmacro %}

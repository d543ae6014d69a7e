{#- Expressions over a typed relation, whose `column_kinds` are `kinds`, for each role of a column. -#}

{% macro text_of(name, kinds) -%}
    {%- if ('_uplift_text_' ~ name | lower) in kinds -%}
        {{ uplift.quote('_uplift_text_' ~ name | lower) }}
    {%- else -%}
        {{ uplift.as_text(uplift.quote(name), kinds.get(name | lower)) }}
    {%- endif -%}
{%- endmacro %}


{% macro name_of(name, kinds, study) -%}
    {%- if name and name | lower in kinds -%}
        {{ uplift.unless_missing(uplift.text_of(name, kinds), study, 'name') }}
    {%- else -%}
        cast(null as string)
    {%- endif -%}
{%- endmacro %}


{% macro number_of(name, kinds) -%}
    {%- set kind = kinds.get(name | lower) -%}
    {%- if not name -%}
        cast(null as double)
    {%- elif kind == 'date' -%}
        {{ uplift.to_days('cast(' ~ uplift.quote(name) ~ ' as timestamp)') }}
    {%- elif kind == 'whole' or ('_uplift_odd_' ~ name | lower) in kinds -%}
        cast({{ uplift.quote(name) }} as double)
    {%- elif kind == 'truth' -%}
        cast(cast({{ uplift.quote(name) }} as int) as double)
    {%- elif kind == 'text' -%}
        coalesce(
            {{ uplift.plain_number(uplift.quote(name)) }},
            cast({{ uplift.truth_value(uplift.quote(name)) }} as double)
        )
    {%- else -%}
        {{ uplift.finite(uplift.quote(name)) }}
    {%- endif -%}
{%- endmacro %}


{% macro is_category(name, kinds, study) %}
    {{ return(name in study.categorical or kinds.get(name | lower) == 'text') }}
{% endmacro %}


{#- The columns that training rows and new rows share: ids, the stratum, features f0, f1, ... and the value. -#}
{% macro unit_columns(kinds, study) -%}
    _uplift_row as row_id,
    _uplift_line as line,
    {% for name in study.unit_id -%}
        {%- set text = 'nullif(' ~ uplift.text_of(name, kinds) ~ ", '')" -%}
        {#- Doubling the separator keeps a|b + c apart from a + b|c, and a space a + |b from a| + b. -#}
        {{ "case when " ~ text ~ " like '|%' then ' ' else '' end || " if not loop.first -}}
        {{ "replace(" ~ text ~ ", '|', '||')" if loop.length > 1 else text }}{{ " || '|' || " if not loop.last }}
    {%- else -%}
        cast(_uplift_row as string)
    {%- endfor %}{{ " || coalesce(' @ ' || _uplift_round, '')" if '_uplift_round' in kinds }} as unit_id,
    {{ uplift.name_of(study.cluster, kinds, study) }} as cluster,
    {% for name in study.treatment.strata -%}
        {{ uplift.literal((', ' if not loop.first else '') ~ name ~ ' = ') }}
        || {% if name | lower in kinds -%}
            coalesce({{ uplift.label_key(uplift.name_of(name, kinds, study)) }}, '(missing)')
        {%- else %}cast(null as string){% endif %} ||
    {% endfor -%}
    '' as stratum,
    {%- for name in study.features %}
    {% if uplift.is_category(name, kinds, study) -%}
        {{ uplift.unless_missing(uplift.text_of(name, kinds), study, 'label') }}
    {%- else -%}
        {{ uplift.number_of(name, kinds) }}
    {%- endif %} as f{{ loop.index0 }},
    {%- endfor %}
    {{ uplift.number_of(study.money.value, kinds) if study.money.value is string else uplift.number(study.money.value) }}
        as unit_value
{%- endmacro %}


{#- A sentence on the row's first cell that should be a number or a date, and is not. -#}
{% macro stray(numbers, kinds, study) -%}
    {%- set checked = [] -%}
    {%- for name in study.features if not uplift.is_category(name, kinds, study) -%}
        {%- do checked.append([name, 'list the column under categorical']) -%}
    {%- endfor -%}
    {%- do checked.append([study.money.value, '']) if study.money.value is string -%}
    case
        when false then cast(null as string)
        {%- for name, remedy in numbers + checked %}
        {%- set odd = '_uplift_odd_' ~ name | lower %}
        {%- set text = uplift.quote(odd) if odd in kinds else uplift.text_of(name, kinds) %}
        {%- set kind = {'date': 'a date', 'truth': 'yes or no'}.get(kinds.get(name | lower), 'a number') %}
        when {{ uplift.number_of(name, kinds) }} is null and not {{ uplift.is_missing(text, study) }}
            then {{ uplift.literal("column '" ~ name ~ "' holds '") }} || left({{ text }}, 60) || {{ uplift.literal(
                "', which is not " ~ kind ~ '. Correct it, or add it to source.null_values'
                ~ (', or ' ~ remedy if remedy else '') ~ '.'
            ) }}
        {%- endfor %}
    end
{%- endmacro %}

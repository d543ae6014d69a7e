{#- Learners see a date as the days since 1970. -#}
{% macro to_days(moment) -%}
    ({{ 'unix_micros' if target.type == 'spark' else 'epoch_us' }}({{ moment }}) / 864e8)
{%- endmacro %}


{% macro from_days(days) -%}
    {{ 'timestamp_micros' if target.type == 'spark' else 'make_timestamp' -}}
    (cast(round({{ days }} * 864e8) as bigint))
{%- endmacro %}

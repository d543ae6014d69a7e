{#- A number from 0 to 1 that is the same for the same values. It is far faster than `uniform`, but differs
    by engine, so it may tell rows apart and pick a sample for a check, and must reach no result. -#}
{% macro fingerprint(columns) -%}
    {%- if target.type == 'spark' -%}
        {#- Spark's hash passes over NULLs, and would take (NULL, 1) for (1, NULL). -#}
        (xxhash64({% for column in columns %}{{ column }}, {{ column }} is null, {% endfor %}0) / power(2, 64) + 0.5e0)
    {%- else -%}
        (hash(hash({% for column in columns %}{{ column }}, {% endfor %}0)) / power(2, 64))
    {%- endif -%}
{%- endmacro %}

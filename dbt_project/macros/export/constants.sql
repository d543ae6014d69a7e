{#- A small table's `columns`, which maps names to types, as a query that needs no table. -#}
{% macro inlined(relation, columns, rest='') %}
    {%- set rows = [] -%}
    {%- for row in uplift.fetch(relation, uplift.as_strings(columns | list), rest) %}{% do rows.append(row | list) %}{% endfor -%}
    {{ uplift.plain_rows(columns, rows) }}
{% endmacro %}


{#- As the macro `constants`, but short: a column is cast once. -#}
{% macro plain_rows(columns, rows) %}
    select {% for name, type in columns.items() %}cast({{ name }} as {{ type }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    from (values
    {%- for row in rows or [[none] * columns | length] %}
        ({% for value in row %}{{ uplift.literal(value) }}{{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
    {%- endfor %}
    ) as given ({{ columns | join(', ') }})
    {{- ' where false' if not rows }}
{% endmacro %}

{#- Select-list items that turn each input row into several. `columns` maps each new column to its
    expression in each new row; `position` numbers the new rows from 0. -#}
{% macro stack(position, columns) -%}
    {%- set count = (columns.values() | first) | length -%}
    {{ adapter.dispatch('stack', 'uplift')({position: range(count) | list}, columns, count) }}
{%- endmacro %}


{% macro default__stack(position, columns, count) -%}
    {%- for name, values in dict(position, **columns).items() -%}
        unnest([{{ values | join(', ') }}]) as {{ name }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{% macro spark__stack(position, columns, count) -%}
    stack({{ count }}
    {%- for row in range(count) -%}
        , {{ row }}{% for values in columns.values() %}, {{ values[row] }}{% endfor %}
    {%- endfor -%}
    ) as ({{ position | first }}, {{ columns | join(', ') }})
{%- endmacro %}


{#- A query for the whole numbers from `first` to `last`. -#}
{% macro series(name, first, last) -%}
    select cast(n as int) as {{ name }} from range({{ first }}, {{ last + 1 }}) as series (n)
{%- endmacro %}

{#- For each date feature of `relation`, in days since 1970: where its values lie, and where they end.
    A stray late date, or a placeholder such as 9999-12-31, does not move the end far. -#}
{% macro date_spans(relation) %}
    {%- set ids = uplift.fetch(ref('uplift', 'int_uplift__features'), 'feature_id', "where kind = 'date'")
        | map(attribute='feature_id') | list -%}
    {%- set columns = [] -%}
    {%- for id in ids %}{% do columns.append('f' ~ id) %}{% endfor -%}
    select *, least(highest, 2 * p99 - p90) as latest
    from (
        select
            feature_id,
            count(*) as n,
            {%- for percent in [10, 50, 90, 99] %}
            percentile_cont({{ percent / 100 }}) within group (order by day) as p{{ percent }},
            {%- endfor %}
            max(day) as highest
        from (
            select {{ uplift.stack('position', {'feature_id': ids or [0], 'day': columns or ['0e0']}) }}
            from {{ relation }}
            {{ 'where false' if not ids }}
        ) as cells
        -- From 1901 to 2198.
        where day between -25000 and 83000
        group by feature_id
    ) as spans
{% endmacro %}

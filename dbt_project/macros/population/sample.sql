{#- The most rows from which the population's rule is drawn up. -#}
{% macro population_rows(study) %}
    {{ return([300000, 20000000 // (study.features | length + 1)] | min) }}
{% endmacro %}


{#- Select-list items that give a row for each feature: feature_id and value. Any level's value is 0. -#}
{% macro feature_values() %}
    {%- set values = [] -%}
    {%- for feature in uplift.fetch(ref('uplift', 'int_uplift__features'), rest='order by feature_id') -%}
        {%- set column = 'f' ~ loop.index0 -%}
        {%- do values.append('case when ' ~ column ~ ' is not null then 0e0 end' if feature.kind == 'category' else column) -%}
    {%- endfor -%}
    {{ uplift.stack('feature_id', {'value': values or ['0e0']}) }}
{% endmacro %}

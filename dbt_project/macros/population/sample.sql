{#- The most rows from which the population's rule is drawn up. -#}
{% macro population_rows(study) %}
    {{ return([300000, 20000000 // (study.features | length + 1)] | min) }}
{% endmacro %}

{#- Whether a fit that leaves the share `unexplained` of the variance of y explains over 98% of it, beyond
    doubt. The doubt is greater with few rows or clusters, and where a few large values make up the
    variance. `squares` and `fourths` are the sums of those powers of y. -#}
{% macro gives_away(unexplained, squares, fourths, n_groups) -%}
    {{ unexplained }} * exp(5 / sqrt(least(power({{ squares }}, 2) / nullif({{ fourths }}, 0), {{ n_groups }}))) < 0.02
{%- endmacro %}

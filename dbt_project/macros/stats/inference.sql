{#- Student's t, by Wallace's (1959) transform to the normal. At 5 degrees of freedom the 95%
    critical value is off by 0.2%, and the error falls from there. -#}
{% macro margin(se='se', df='df') -%}
    ({{ se }} * sqrt({{ df }} * (exp(
        power(1.959963984540054 * (8 * {{ df }} + 3) / (8 * {{ df }} + 1), 2) / {{ df }}
    ) - 1)))
{%- endmacro %}


{#- The columns se, ci_lower and ci_upper of a 95% interval, each after `prefix`. -#}
{% macro interval(value, se='se', df='df', prefix='') -%}
    {{ se }} as {{ prefix }}se,
    {{ value }} - {{ uplift.margin(se, df) }} as {{ prefix }}ci_lower,
    {{ value }} + {{ uplift.margin(se, df) }} as {{ prefix }}ci_upper
{%- endmacro %}


{#- Two-sided, for a t statistic. The complementary error function is a Chebyshev fit with a
    relative error under 1.2e-7. -#}
{% macro p_value(t, df='df') -%}
    {%- set x = '(sqrt({df} * ln(1 + power({t}, 2) / {df}) / 2) * (8 * {df} + 1) / (8 * {df} + 3))'
        .format(t=t, df=df) -%}
    (exp(-power({{ x }}, 2) - 1.26551223e0
    {%- for term in [
        1.00002368, 0.37409196, 0.09678418, -0.18628806, 0.27886807, -1.13520398, 1.48851587,
        -0.82215223, 0.17087277,
    ] %} + {{ term }}e0 * power(1 + {{ x }} / 2, -{{ loop.index }})
    {%- endfor %} - 1e-7) / (1 + {{ x }} / 2))
{%- endmacro %}


{#- A sum of squares about the mean; NULL when it is no more than rounding error in `raw`. -#}
{% macro beyond_rounding(centred, raw) -%}
    case when {{ centred }} > 1e-13 * {{ raw }} then {{ centred }} end
{%- endmacro %}


{#- The sum of 1/k up to a whole number `m`. -#}
{% macro harmonic(m) -%}
    case
        when {{ m }} > 15
            then ln({{ m }}) + 0.5772156649015329e0
            + (0.5e0 - (1e0 / 12 - (1e0 / 120 - 1e0 / 252 / {{ m }} / {{ m }}) / {{ m }} / {{ m }}) / {{ m }}) / {{ m }}
        else 0e0 {%- for k in range(1, 16) %} + cast({{ m }} >= {{ k }} as int) / {{ k }}e0{% endfor %}
    end
{%- endmacro %}


{#- A figure for a message: more decimals for a smaller one. -#}
{% macro figure(value) -%}
    printf(case when abs({{ value }}) >= 10 then '%.1f' when abs({{ value }}) >= 0.001 then '%.4f' else '%.6f' end, {{ value }})
{%- endmacro %}

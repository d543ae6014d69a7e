{#- Half a 95% interval. The logarithm of Student's t is a polynomial in 1 / df, to within 5e-6 from
    one degree of freedom up. -#}
{% macro margin(se='se', df='df') -%}
    ({{ se }} * 1.959963984540054e0 * exp(0
    {%- for term in [1.2103709, 0.7073854, 0.1540299, -0.241415, -0.0552376, 0.1407708, -0.0467451] %}
        + {{ term }}e0 * power({{ df }}, -{{ loop.index }})
    {%- endfor %}))
{%- endmacro %}


{#- The columns se, ci_lower and ci_upper of a 95% interval, each after `prefix`. `lean` moves it by
    that many standard errors; see `allow_for_skew`. -#}
{% macro interval(value, se='se', df='df', prefix='', lean='lean') -%}
    {{ se }} as {{ prefix }}se,
    {{ value }} + coalesce({{ lean }}, 0) * ({{ se }}) - {{ uplift.margin(se, df) }} as {{ prefix }}ci_lower,
    {{ value }} + coalesce({{ lean }}, 0) * ({{ se }}) + {{ uplift.margin(se, df) }} as {{ prefix }}ci_upper
{%- endmacro %}


{#- Two-sided, for a t statistic. It is turned into a normal one by a short form of Hill's (1970) series,
    and the complementary error function is a Chebyshev fit with a relative error under 1.2e-7.
    Near one degree of freedom, where the series fails, t is a Cauchy variable. -#}
{% macro p_value(t, df='df') -%}
    {%- set y = '(({df} - 0.5e0) * ln(1 + power({t}, 2) / {df}))'.format(t=t, df=df) -%}
    {%- set x = '(sqrt({y} / 2) * (1 + 1 / (48 * power({df} - 0.5e0, 2) / ({y} + 3) + 2.2e0 + 0.3e0 * {y})))'
        .format(y=y, df=df) -%}
    case when {{ df }} < 1.3 then power(1 - 2 * atan(abs({{ t }})) / pi(), 1 + 0.73e0 * ({{ df }} - 1)) else
    exp(-power({{ x }}, 2) - 1.26551223e0
    {%- for term in [
        1.00002368, 0.37409196, 0.09678418, -0.18628806, 0.27886807, -1.13520398, 1.48851587,
        -0.82215223, 0.17087277,
    ] %} + {{ term }}e0 * power(1 + {{ x }} / 2, -{{ loop.index }})
    {%- endfor %} - 1e-7) / (1 + {{ x }} / 2) end
{%- endmacro %}


{#- A sum of squares about the mean; NULL when it is no more than rounding error in `raw`. -#}
{% macro beyond_rounding(centred, raw) -%}
    case when {{ centred }} > 1e-13 * {{ raw }} then {{ centred }} end
{%- endmacro %}


{#- The sum of 1/k up to `m`, continued smoothly between the whole numbers. -#}
{% macro harmonic(m) -%}
    case
        when {{ m }} > 15 then {{ uplift.large_harmonic(m) }}
        else {{ uplift.large_harmonic('(' ~ m ~ ' + 16)') }} {%- for k in range(1, 17) %} - 1e0 / ({{ m }} + {{ k }}){% endfor %}
    end
{%- endmacro %}


{% macro large_harmonic(m) -%}
    ln({{ m }}) + 0.5772156649015329e0
    + (0.5e0 - (1e0 / 12 - (1e0 / 120 - 1e0 / 252 / {{ m }} / {{ m }}) / {{ m }} / {{ m }}) / {{ m }}) / {{ m }}
{%- endmacro %}


{#- A figure for a message: more decimals for a smaller one. -#}
{% macro figure(value) -%}
    printf(case when abs({{ value }}) >= 10 then '%.1f' when abs({{ value }}) >= 0.001 then '%.4f' else '%.6f' end, {{ value }})
{%- endmacro %}

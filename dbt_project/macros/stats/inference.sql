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


{#- One end (`side` is -1 or 1) of Fieller's 95% interval for top / bottom. `top_se` and `lean` are the top's. -#}
{% macro ratio_end(side, top, top_se, bottom, bottom_variance, covariance) -%}
    {%- set t2 = 'power(' ~ uplift.margin('1') ~ ', 2)' -%}
    {%- set top = '(%s + coalesce(lean, 0) * %s)' % (top, top_se) -%}
    {%- set a = '(power(%s, 2) - %s * %s)' % (bottom, t2, bottom_variance) -%}
    {%- set b = '(%s * %s - %s * %s)' % (top, bottom, t2, covariance) -%}
    case when {{ a }} > 0 and {{ top_se }} is not null then
        ({{ b }} + {{ side }} * sqrt(greatest(power({{ b }}, 2) - {{ a }} * (power({{ top }}, 2) - {{ t2 }} * power({{ top_se }}, 2)), 0))) / {{ a }}
    end
{%- endmacro %}


{#- An effect as a share of the `untreated` mean, with its interval. Within three standard errors of 0, that mean
    is too uncertain to divide by. `covariance` is that of the effect and the mean. -#}
{% macro relative_lift(effect, se, untreated, variance, covariance) -%}
    {%- set is_far = 'power(%s, 2) > 9 * %s' % (untreated, variance) -%}
    {%- set parts = [effect, se, 'abs(%s)' % untreated, variance, '(sign(%s) * %s)' % (untreated, covariance)] -%}
    case when {{ is_far }} then {{ effect }} / abs({{ untreated }}) end as relative_lift,
    case when {{ is_far }} then {{ uplift.ratio_end(-1, *parts) }} end as relative_ci_lower,
    case when {{ is_far }} then {{ uplift.ratio_end(1, *parts) }} end as relative_ci_upper
{%- endmacro %}


{#- The rows of `tests` that have a p_value, with p_adjusted by Holm's correction: the smallest of m p-values
    counts m times, the next m - 1 times, and so on. -#}
{% macro holm(tests) %}
    select *, least(max(p_value * n_as_large) over (order by p_value), 1) as p_adjusted
    from (select *, count(*) over (order by p_value desc) as n_as_large from {{ tests }} where p_value is not null) as counted
{% endmacro %}

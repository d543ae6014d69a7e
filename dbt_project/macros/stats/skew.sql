{#- A small arm usually lacks its share of a skewed outcome's largest values. Its mean is then too low
    and seems too precise, so a plain interval errs on one side. The larger arm shows what it has not seen:

    - `unseen` is what the estimate's variance would gain if the arms swapped their spreads;
    - `skew` is the estimate's third cumulant if the arms had one shape.

    Both are 0 for even arms. This query gives the rows of `estimates`, which has those and `variance`,
    with `se` and `lean`, the standard errors by which to move the interval. The constants were chosen
    in simulations of revenue, for errors of 2.5% on each side. -#}
{% macro allow_for_skew(estimates) %}
    select
        *,
        sqrt(variance + 0.24e0 * skewness * skewness / (skewness * skewness + 0.02e0) * greatest(unseen, 0)) as se,
        0.9e0 * sign(skewness) * greatest(abs(skewness) - 0.02e0, 0) / (abs(skewness) + 0.48e0) as lean
    from (
        select
            *,
            -- Under 0.02, a skewness changes nothing that matters, and is taken for none.
            case
                when variance + unseen > 0 and abs(skew) > 0.02e0 * power(variance + unseen, 1.5e0)
                    then skew / power(variance + unseen, 1.5e0)
                else 0e0
            end as skewness
        from {{ estimates }}
    ) as shaped
{% endmacro %}


{#- Turns the cubed residuals of both sides, each scaled to one row, into the `skew` of their difference. -#}
{% macro lopsidedness(n_treated, n_control) -%}
    ((power({{ n_treated }}, -2) - power({{ n_control }}, -2)) / ({{ n_treated }} + {{ n_control }}))
{%- endmacro %}

-- E-values (VanderWeele and Ding 2017), for an observational study.
with

spreads as (
    select
        outcome_id,
        sqrt(greatest(sum(squares) - power(sum(total), 2) / sum(size), 0) / nullif(greatest(sum(size) - 1, 0), 0)) as sd
    from {{ ref('uplift', 'int_uplift__outcome_totals') }}
    group by outcome_id
),

headlines as (
    select
        effects.*,
        outcome_id,
        arm_id,
        is_binary,
        sd,
        greatest(ci_lower, 0) + least(ci_upper, 0) as nearest
    from {{ ref('uplift', 'uplift__effects') }} as effects
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome, arm)
    inner join spreads using (outcome_id)
    where is_headline and estimand != 'late' and estimate is not null and '{{ uplift.study().design }}' = 'observational'
),

-- A number's risk ratio is approximated from its standardised difference.
ratios as (
    select
        *
        {% for effect in ['estimate', 'nearest'] %}
            , exp(abs(case
                when not is_binary then 0.91 * {{ effect }} / nullif(sd, 0)
                when least(mean_untreated, mean_untreated + {{ effect }}) > 0 then ln(1 + {{ effect }} / mean_untreated)
            end)) as ratio_{{ effect }}
        {% endfor %}
    from headlines
)

select
    study,
    run_id,
    outcome,
    arm,
    estimand,
    ratio_estimate + sqrt(ratio_estimate * (ratio_estimate - 1)) as e_value,
    ratio_nearest + sqrt(ratio_nearest * (ratio_nearest - 1)) as e_value_interval
from ratios
order by outcome_id, arm_id, estimand != 'ate', estimand desc

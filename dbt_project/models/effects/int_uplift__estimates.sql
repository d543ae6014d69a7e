{% set keys = 'outcome_id, arm_id, estimand, method' %}
{% set sides = ['treated', 'control'] %}

with

blocks as (
    select
        *,
        -- With fitted propensities, dividing AIPW's residuals by the target count and not by their
        -- weights keeps ATE = Pt * ATT + Pc * ATC exact.
        {% for side in sides %}
            case
                when method = 'aipw' and '{{ uplift.study().design }}' = 'observational' then targets else weight_{{ side }}
            end as base_{{ side }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('uplift', 'int_uplift__effect_blocks') }}
),

means as (
    select
        {{ keys }},
        nullif(sum(targets), 0) as all_targets,
        sum(modelled) / nullif(sum(targets), 0) as mean_modelled,
        sum(modelled_control) / nullif(sum(targets), 0) as mean_modelled_control,
        {% for side in sides %}
            nullif(sum(base_{{ side }}), 0) as all_{{ side }},
            sum(residual_{{ side }}) / nullif(sum(base_{{ side }}), 0) as mean_{{ side }},
        {% endfor %}
        cast(nullif(greatest(least(
            count(*) filter (where weight_treated != 0), count(*) filter (where weight_control != 0)
        ) - 1, 0), 0) as double) as df
    from blocks
    group by {{ keys }}
)

select
    {{ keys }},
    min(mean_modelled + mean_treated - mean_control) as estimate,
    min(mean_modelled_control + mean_control) as mean_untreated,
    nullif(round(sqrt(sum(power(
        (modelled - mean_modelled * targets) / all_targets
        + (residual_treated - mean_treated * base_treated) / all_treated
        - (residual_control - mean_control * base_control) / all_control, 2
    )) * min(1 + 1 / df)), 14), 0) as se,
    min(df) as df
from blocks
inner join means using ({{ keys }})
group by {{ keys }}

-- Errors are the jackknife's: they follow from how far an estimate moves as each block is left out.
{% set keys = 'outcome_id, arm_id, estimand, method' %}
{% set sides = ['treated', 'control'] %}
{% set is_observational = uplift.study().design == 'observational' %}

with

blocks as (
    select
        *,
        -- With fitted propensities, dividing AIPW's residuals by the target count and not by their
        -- weights keeps ATE = Pt * ATT + Pc * ATC exact.
        {% for side in sides %}
            {% if is_observational %}case when method = 'aipw' then targets else weight_{{ side }} end
            {% else %}weight_{{ side }}{% endif %} as base_{{ side }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('uplift', 'int_uplift__effect_blocks') }}
),

strata as (
    select
        {{ keys }},
        stratum_id,
        {% for side in sides %}
            sum(base_{{ side }}) as stratum_base_{{ side }},
            sum(residual_{{ side }}) as stratum_residual_{{ side }},
            count(*) filter (where n_{{ side }} > 0) as stratum_groups_{{ side }},
        {% endfor %}
        sum(targets) as targets,
        sum(modelled) as modelled,
        sum(modelled_control) as modelled_control
    from blocks
    group by {{ keys }}, stratum_id
),

means as (
    select
        {{ keys }},
        {% for side in sides %}
            nullif(sum(stratum_base_{{ side }}), 0) as all_{{ side }},
            sum(stratum_residual_{{ side }}) / nullif(sum(stratum_base_{{ side }}), 0) as mean_{{ side }},
        {% endfor %}
        nullif(sum(targets), 0) as all_targets,
        sum(modelled) / nullif(sum(targets), 0) as mean_modelled,
        sum(modelled_control) / nullif(sum(targets), 0) as mean_modelled_control
    from strata
    group by {{ keys }}
),

-- Residuals are measured from their stratum's mean. A stratum with one block of an arm, such as a
-- matched pair, has no mean to spare, and counts as one block.
centres as (
    select
        {{ keys }},
        stratum_id,
        is_whole,
        {% for side in sides %}
            case
                when is_whole then mean_{{ side }} else stratum_residual_{{ side }} / nullif(stratum_base_{{ side }}, 0)
            end as centre_{{ side }},
            case when is_whole then all_{{ side }} else stratum_base_{{ side }} end as rest_{{ side }},
            case when is_whole then 1 else 1 - 1 / nullif(stratum_groups_{{ side }}, 0) end as shrink_{{ side }}
            {{- ',' if not loop.last }}
        {% endfor %}
    from (
        select *, stratum_id > 0 and least(stratum_groups_treated, stratum_groups_control) < 2 as is_whole from strata
    ) as sized
    inner join means using ({{ keys }})
)

select
    {{ keys }},
    case when is_whole then -stratum_id else block_id end as group_id,
    min(mean_modelled + mean_treated - mean_control) as estimate,
    min(mean_modelled_control + mean_control) as mean_untreated,
    {% for side in sides %}
        sum(n_{{ side }}) as n_{{ side }},
        sum(weight_{{ side }}) as weight_{{ side }},
        sum(
            (residual_{{ side }} - centre_{{ side }} * base_{{ side }}) * scale_{{ side }} / all_{{ side }}
            * sqrt(shrink_{{ side }}) / greatest(1 - base_{{ side }} / nullif(rest_{{ side }}, 0), 1e-3)
        ) as shift_{{ side }},
    {% endfor %}
    sum(
        modelled + (centre_treated - mean_treated - centre_control + mean_control - mean_modelled) * targets
    ) / min(all_targets) as shift_modelled,
    sum(modelled_control + (centre_control - mean_control - mean_modelled_control) * targets) / min(all_targets)
        as shift_modelled_control
from blocks
inner join centres using ({{ keys }}, stratum_id)
inner join means using ({{ keys }})
group by {{ keys }}, case when is_whole then -stratum_id else block_id end

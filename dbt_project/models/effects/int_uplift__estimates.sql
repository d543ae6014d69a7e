-- The error is the jackknife's: how far the estimate moves as each block is left out.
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
),

shifts as (
    select
        {{ keys }},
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
        ) / min(all_targets) as shift_modelled
    from blocks
    inner join centres using ({{ keys }}, stratum_id)
    inner join means using ({{ keys }})
    group by {{ keys }}, case when is_whole then -stratum_id else block_id end
),

spreads as (
    select
        {{ keys }},
        {% for side in sides %}
            cast(nullif(sum(n_{{ side }}), 0) as double) as n_{{ side }},
            count(*) filter (where n_{{ side }} > 0) as groups_{{ side }},
            greatest(power(sum(weight_{{ side }}), 2) / nullif(sum(power(weight_{{ side }}, 2)), 0) - 1, 1) as df_{{ side }},
            sum(power(shift_{{ side }}, 2)) as v_{{ side }},
            sum(power(shift_{{ side }}, 3)) as cubes_{{ side }},
        {% endfor %}
        count(*) filter (where n_treated > 0 and n_control > 0) as groups_in_both,
        sum(power(shift_modelled + shift_treated - shift_control, 2)) as spread
    from shifts
    group by {{ keys }}
),

estimates as (
    select
        *,
        case when least(groups_treated, groups_control) > 1 and spread > 1e-26 then spread end as variance,
        v_treated * (n_treated / n_control - 1) + v_control * (n_control / n_treated - 1) as unseen,
        (cubes_treated * power(n_treated, 3) + cubes_control * power(n_control, 3))
        * {{ uplift.lopsidedness('n_treated', 'n_control') }} as skew
    from spreads
)

select
    {{ keys }},
    mean_modelled + mean_treated - mean_control as estimate,
    mean_modelled_control + mean_control as mean_untreated,
    se,
    lean,
    case when se is not null then {{ uplift.satterthwaite() }} end as df
from ({{ uplift.allow_for_skew('estimates') }}) as allowed
inner join means using ({{ keys }})

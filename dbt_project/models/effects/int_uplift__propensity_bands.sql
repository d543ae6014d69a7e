{% set keys = 'outcome_id, arm_id, estimand' %}

with

cells as (
    select
        {{ keys }},
        propensity_cell,
        coalesce(sum(weight) filter (where {{ uplift.is_target() }}), 0) as n,
        {% for side, test in {'treated': 'is_treated', 'control': 'not is_treated'}.items() %}
            coalesce(sum(weight) filter (where {{ test }}), 0) as n_{{ side }},
            sum(weight * y) filter (where {{ test }}) as y_{{ side }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    cross join ({{ uplift.estimands() }}) as estimands
    where y is not null and not {{ uplift.is_trimmed() }} and '{{ uplift.study().design }}' = 'observational'
    group by {{ keys }}, propensity_cell
),

banded as (
    select
        *,
        case
            when count(*) over (partition by {{ keys }}) <= 20 then propensity_cell
            -- Units beyond the range of the estimand's own resemble none of them.
            when sum(n) over (partition by {{ keys }} order by propensity_cell) = 0 then -1
            else floor(
                10 * (sum(n) over (partition by {{ keys }} order by propensity_cell) - n / 2)
                / nullif(sum(n) over (partition by {{ keys }}), 0)
            )
        end as stratum
    from cells
),

strata as (
    select
        {{ keys }},
        stratum,
        sum(y_treated) / sum(n_treated) as stratum_treated,
        sum(y_control) / sum(n_control) as stratum_control,
        sum(n) / sum(n_treated) as stratum_weight_treated,
        sum(n) / sum(n_control) as stratum_weight_control
    from banded
    group by {{ keys }}, stratum
    having sum(n_treated) > 0 and sum(n_control) > 0
)

select propensity_cell, strata.*
from banded
inner join strata using ({{ keys }}, stratum)

{% set quantiles = {'min': 0, 'p05': 0.05, 'p25': 0.25, 'median': 0.5, 'p75': 0.75, 'p95': 0.95, 'max': 1} %}

with

-- In ascending order of the score as the learner gave it.
cells as (
    select
        *,
        case when direction > 0 then n_ranked - n_above - n else n_above end as n_below,
        least(direction * lowest, direction * highest) as bottom,
        greatest(direction * lowest, direction * highest) as top
    from {{ ref('uplift', 'int_uplift__cells') }}
    inner join {{ ref('uplift', 'int_uplift__rankers') }} using (outcome_id, arm_id, learner_id)
    where is_test
)

select
    study,
    run_id,
    outcome,
    arm,
    learner,
    cast(round(n_ranked) as bigint) as n,
    min(direction * overall_score) as mean,
    case when max(top) = min(bottom) then 0 else sqrt(sum(score_squares) / greatest(n_ranked - 1, 1)) end as sd,
    -- The two rows that a quantile lies between are each at an end of their cell, or tied.
    {% for name, share in quantiles.items() %}
        {% set at = '((floor(n_ranked) - 1) * ' ~ (share * 100) | round | int ~ ' / 100)' %}
        sum(
            {% for position, part in [
                ['floor(' ~ at ~ ')', '(1 - ' ~ at ~ ' + floor(' ~ at ~ '))'],
                ['floor(' ~ at ~ ') + 1', '(' ~ at ~ ' - floor(' ~ at ~ '))'],
            ] %}
                {{ '+' if not loop.first }} {{ part }} * case
                    when {{ position }} = n_below then bottom
                    when {{ position }} > n_below and {{ position }} < n_below + n then top
                    else 0
                end
            {% endfor %}
        ) as {{ name }},
    {% endfor %}
    sum(case when direction > 0 then n_below_zero else n_above_zero end) / n_ranked as share_negative
from cells
group by study, run_id, outcome_id, outcome, arm_id, arm, learner_id, learner, n_ranked
order by outcome_id, arm_id, learner_id

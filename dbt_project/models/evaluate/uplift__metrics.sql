{% set keys = 'outcome_id, arm_id, learner_id' %}

with

rankers as (
    select * from {{ ref('uplift', 'int_uplift__rankers') }}
),

deciles as (
    select
        {{ keys }},
        deciles.*,
        goal_sign * predicted_uplift as predicted,
        goal_sign * actual_uplift as actual
    from {{ ref('uplift', 'uplift__deciles') }} as deciles
    inner join rankers using (outcome, arm, learner)
),

ranked as (
    select
        *,
        -- Among the deciles that have both arms; the second is twice the mid-rank.
        row_number() over (partition by {{ keys }}, actual is null order by decile desc) as rank_predicted,
        rank() over (partition by {{ keys }}, actual is null order by round(actual, 12))
        + count(actual) over (partition by {{ keys }}, actual is null order by round(actual, 12)) as rank_actual,
        case decile when min(decile) over (partition by {{ keys }}) then 1 else 0 end
        - case decile when max(decile) over (partition by {{ keys }}) then 1 else 0 end as contrast
    from deciles
),

summaries as (
    select
        {{ keys }},
        covar_pop(rank_predicted, rank_actual) filter (where actual is not null) / nullif(
            stddev_pop(rank_predicted) filter (where actual is not null)
            * stddev_pop(rank_actual) filter (where actual is not null), 0
        ) as monotonicity,
        sum(n * abs(actual - predicted)) / sum(n) filter (where actual is not null) as calibration_error,
        sum(contrast * predicted) as discrimination,
        case when bool_and(contrast = 0 or actual is not null) then sum(contrast * actual) end as spread,
        case when count(se) filter (where contrast != 0) = 2 then sqrt(sum(abs(contrast) * se * se)) end as spread_se,
        greatest(min(least(n_treated, n_control)) filter (where contrast != 0) - 1, 1) as df
    from ranked
    group by {{ keys }}
),

of_deciles as (
    select
        {{ keys }},
        df,
        {{ uplift.stack('position', {
            'metric': ["'monotonicity'", "'calibration_error'", "'discrimination'", "'discrimination_actual'"],
            'value': ['monotonicity', 'calibration_error', 'discrimination', 'spread'],
            'se': ['cast(null as double)'] * 3 + ['spread_se'],
        }) }}
    from summaries
),

metrics as (
    select {{ keys }}, position, metric, value, {{ uplift.interval('value') }}
    from {{ ref('uplift', 'int_uplift__dr_metrics') }}

    union all

    select
        {{ keys }}, 10 + share, 'uplift_at_' || cast(cast(round(100 * share) as int) as string),
        uplift, se, ci_lower, ci_upper
    from {{ ref('uplift', 'uplift__curves') }}
    inner join rankers using (outcome, arm, learner)
    where round(100 * share) in (10, 20, 30)

    union all

    select {{ keys }}, 20 + position, metric, value, {{ uplift.interval('value', lean=0) }} from of_deciles

    union all

    select {{ keys }}, 30 + position, metric, value, null, null, null
    from {{ ref('uplift', 'int_uplift__peer_metrics') }}
)

select study, run_id, outcome, arm, learner, metric, value, se, ci_lower, ci_upper
from metrics
inner join rankers using ({{ keys }})
-- A baseline's score is no estimate of uplift, so only its ranking is judged.
where is_uplift or metric not in ('dr_loss', 'calibration_slope', 'calibration_error', 'discrimination')
order by {{ keys }}, position

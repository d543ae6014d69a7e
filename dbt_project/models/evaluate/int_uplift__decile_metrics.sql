with

deciles as (
    select
        outcome_id, arm_id, learner_id,
        deciles.*,
        goal_sign * predicted_uplift as predicted,
        goal_sign * actual_uplift as actual
    from {{ ref('uplift', 'uplift__deciles') }} as deciles
    inner join {{ ref('uplift', 'int_uplift__rankers') }} using (outcome, arm, learner)
),

ranked as (
    select
        *,
        -- Among the deciles that have both arms; the second is twice the mid-rank.
        row_number() over (partition by outcome, arm, learner, actual is null order by decile desc) as rank_predicted,
        rank() over (partition by outcome, arm, learner, actual is null order by round(actual, 12))
        + count(actual) over (partition by outcome, arm, learner, actual is null order by round(actual, 12)) as rank_actual,
        case decile when min(decile) over (partition by outcome, arm, learner) then 1 else 0 end
        - case decile when max(decile) over (partition by outcome, arm, learner) then 1 else 0 end as contrast
    from deciles
)

select
    outcome_id, arm_id, learner_id,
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
group by outcome_id, arm_id, learner_id

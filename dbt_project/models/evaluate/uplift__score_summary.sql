with

rankers as (
    select * from {{ ref('uplift', 'int_uplift__rankers') }}
),

-- Cells hold scores that are signed so that more is better. `direction` undoes that.
totals as (
    select
        outcome_id,
        arm_id,
        learner_id,
        sum(n) as n,
        sum(n * direction * score) / sum(n) as mean,
        sum(score_squares + n * power(overall_score - pooled_score, 2)) as squares,
        min(least(direction * lowest, direction * highest)) as lowest,
        max(greatest(direction * lowest, direction * highest)) as highest,
        sum(case when direction > 0 then n_below_zero else n_above_zero end) as n_negative
    from (
        select
            *,
            sum(n * score) over (partition by outcome_id, arm_id, learner_id)
            / sum(n) over (partition by outcome_id, arm_id, learner_id) as pooled_score
        from {{ ref('uplift', 'int_uplift__cells') }}
        where step > 0
    ) as cells
    inner join rankers using (outcome_id, arm_id, learner_id)
    group by outcome_id, arm_id, learner_id
),

-- The quantiles are those of the test rows among about 100,000 units.
ties as (
    select outcome_id, arm_id, learner_id, -direction * score as negated, sum(size) as n
    from {{ ref('uplift', 'int_uplift__ranked_rows') }}
    inner join rankers using (outcome_id, arm_id, learner_id)
    where step > 0 and draw * n_units < 1e5
    group by all
),

ascending as (
    {{ uplift.running_totals('ties', ['outcome_id', 'arm_id', 'learner_id'], 'negated', ['n']) }}  -- noqa: PRS
),

-- Counted from 0, a quantile's place lies between two rows.
places as (
    select outcome_id, arm_id, learner_id, percent, (floor(sum(n)) - 1) * percent / 100 as place
    from ties
    cross join (values (5), (25), (50), (75), (95)) as percents (percent)
    group by outcome_id, arm_id, learner_id, percent
),

quantiles as (
    select
        outcome_id,
        arm_id,
        learner_id,
        percent,
        -max(negated) + (max(negated) - min(negated)) * min(place - floor(place)) as quantile
    from ascending
    inner join places using (outcome_id, arm_id, learner_id)
    where n_so_far > floor(place) and n_so_far - n <= floor(place) + 1
    group by outcome_id, arm_id, learner_id, percent
)

select
    study,
    run_id,
    outcome,
    arm,
    learner,
    cast(round(n) as bigint) as n,
    mean,
    case when highest = lowest then 0 else sqrt(squares / greatest(n - 1, 1)) end as sd,
    lowest as min,
    max(quantile) filter (where percent = 5) as p05,
    max(quantile) filter (where percent = 25) as p25,
    max(quantile) filter (where percent = 50) as median,
    max(quantile) filter (where percent = 75) as p75,
    max(quantile) filter (where percent = 95) as p95,
    highest as max,
    n_negative / n as share_negative
from totals
inner join rankers using (outcome_id, arm_id, learner_id)
left join quantiles using (outcome_id, arm_id, learner_id)
group by
    study, run_id, outcome_id, outcome, arm_id, arm, learner_id, learner,
    totals.n, mean, squares, lowest, highest, n_negative
order by outcome_id, arm_id, learner_id

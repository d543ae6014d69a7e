with

rankers as (
    select * from {{ ref('uplift', 'int_uplift__rankers') }}
),

of_deciles as (
    select * from {{ ref('uplift', 'int_uplift__decile_metrics') }}
),

of_peers as (
    select * from {{ ref('uplift', 'int_uplift__peer_metrics') }}
),

without_intervals as (
    select outcome_id, arm_id, learner_id, 'monotonicity' as metric, monotonicity as value from of_deciles
    union all
    select outcome_id, arm_id, learner_id, 'calibration_error', calibration_error from of_deciles
    union all
    select outcome_id, arm_id, learner_id, 'discrimination', discrimination from of_deciles
    union all
    select outcome_id, arm_id, learner_id, 'qini_sklift', qini_sklift from of_peers where is_binary
    union all
    select outcome_id, arm_id, learner_id, 'auuc_sklift', auuc_sklift from of_peers where is_binary
    union all
    select outcome_id, arm_id, learner_id, 'qini_causalml', qini_causalml from of_peers
    union all
    select outcome_id, arm_id, learner_id, 'auuc_causalml', auuc_causalml from of_peers
),

metrics as (
    select outcome_id, arm_id, learner_id, metric, value, {{ uplift.interval('value') }}
    from {{ ref('uplift', 'int_uplift__dr_metrics') }}

    union all

    select
        outcome_id, arm_id, learner_id, 'uplift_at_' || cast(cast(round(100 * share) as int) as string),
        uplift, se, ci_lower, ci_upper
    from {{ ref('uplift', 'uplift__curves') }}
    inner join rankers using (outcome, arm, learner)
    where round(100 * share) in (10, 20, 30)

    union all

    select outcome_id, arm_id, learner_id, 'discrimination_actual', spread, {{ uplift.interval('spread', 'spread_se', lean=0) }}
    from of_deciles

    union all

    select outcome_id, arm_id, learner_id, metric, value, null, null, null from without_intervals
)

select study, run_id, outcome, arm, learner, metric, value, se, ci_lower, ci_upper
from metrics
inner join rankers using (outcome_id, arm_id, learner_id)
-- A baseline's score is no estimate of uplift, so only its ranking is judged.
where is_uplift or metric not in ('dr_loss', 'calibration_slope', 'calibration_error', 'discrimination')
order by outcome_id, arm_id, learner_id, metric != 'qini', metric

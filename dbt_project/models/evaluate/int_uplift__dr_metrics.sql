with

cells as (
    select * from {{ ref('uplift', 'int_uplift__cells') }}
    where step > 0
),

-- Each step's areas, averaged by the steps' weights.
areas as (
    select
        outcome_id,
        arm_id,
        learner_id,
        sum(step_weight * n_ranked * qini) / sum(step_weight * n_ranked) as qini,
        sum(step_weight * n_ranked * autoc) / sum(step_weight * n_ranked) as autoc
    from (
        select outcome_id, arm_id, learner_id, step, sum(qini_part) as qini, sum(autoc_part) as autoc
        from {{ ref('uplift', 'int_uplift__rank_marks') }}
        where step > 0
        group by outcome_id, arm_id, learner_id, step
    ) as by_step
    inner join {{ ref('uplift', 'int_uplift__rank_totals') }} using (outcome_id, arm_id, step)
    group by outcome_id, arm_id, learner_id
),

fits as (
    select
        outcome_id,
        arm_id,
        learner_id,
        count(*) > count(distinct step) as varies,
        sum(step_weight * g) / sum(step_weight * n) as average,
        sum(step_weight * n * (score - mean_g)) / sum(step_weight * n) as bias,
        sum(step_weight * score_squares) / sum(step_weight * n) as score_variance,
        sum(step_weight * (sg - overall_score * g)) / sum(step_weight * n) as covariance
    from cells
    group by outcome_id, arm_id, learner_id
),

metric_values as (
    select
        outcome_id,
        arm_id,
        learner_id,
        qini,
        qini + average / 2 as auuc,
        case when varies then autoc else 0e0 end as autoc,
        score_variance - 2 * covariance + bias * bias as dr_loss,
        case when varies then covariance / nullif(score_variance, 0) end as calibration_slope
    from areas
    inner join fits using (outcome_id, arm_id, learner_id)
),

shaped as (
    select
        cells.*,
        (g_above + g / 2) / n_ranked as gain_so_far,
        -- The mean of -ln(share) over the cell, less its mean of 1 over the ranking.
        (n_above * ln(greatest(n_above, 1) / n_ranked) - (n_above + n) * ln((n_above + n) / n_ranked)) / n as log_weight,
        case when varies then (score - overall_score) / nullif(score_variance, 0) end as leverage,
        covariance
    from cells
    inner join fits using (outcome_id, arm_id, learner_id)
),

-- To first order, each row of a cell adds slope * g + level to a metric. The errors follow from that.
terms as (
    select
        outcome_id, arm_id, learner_id, step, cell,
        'qini' as metric, 0.5 - mid_share as slope, gain_so_far - mean_g / 2 as level
    from shaped
    union all
    select outcome_id, arm_id, learner_id, step, cell, 'auuc', 1 - mid_share, gain_so_far from shaped
    union all
    select outcome_id, arm_id, learner_id, step, cell, 'autoc', log_weight, -log_weight * mean_g from shaped
    union all
    select outcome_id, arm_id, learner_id, step, cell, 'dr_loss', 2 * (mean_g - score), score * score from shaped
    union all
    select
        outcome_id, arm_id, learner_id, step, cell,
        'calibration_slope', leverage, -leverage * (mean_g + covariance * leverage)
    from shaped
),

errors as (
    {{ uplift.influence_error('terms', ['metric']) }}
)

select
    outcome_id,
    arm_id,
    learner_id,
    metric,
    case metric
        when 'qini' then qini
        when 'auuc' then auuc
        when 'autoc' then autoc
        when 'dr_loss' then dr_loss
        when 'calibration_slope' then calibration_slope
    end as value,
    se,
    lean,
    df
from metric_values
inner join errors using (outcome_id, arm_id, learner_id)

with

last_steps as (
    select outcome_id, arm_id, max(step) as step
    from {{ ref('uplift', 'int_uplift__rank_totals') }}
    where step > 0
    group by outcome_id, arm_id
),

areas as (
    select
        outcome_id,
        arm_id,
        learner_id,
        sum(nt) as nt,
        sum(nc) as nc,
        sum(yt) as yt,
        sum(yc) as yc,
        sum(qini_area) as qini_area,
        sum(gain_area) as gain_area,
        sum(qini_sum) as qini_sum,
        sum(gain_sum) as gain_sum
    from {{ ref('uplift', 'int_uplift__rank_marks') }}
    inner join last_steps using (outcome_id, arm_id, step)
    group by outcome_id, arm_id, learner_id
),

ends as (
    select
        areas.*,
        is_binary,
        nt + nc as n,
        yt - yc * nt / nc as qini_end,
        (yt / nt - yc / nc) * (nt + nc) as gain_end
    from areas
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
    where nt > 0 and nc > 0
),

-- The oracle for AUUC ranks treated responders, then control non-responders, then the larger of
-- the two groups that are left, so its curve has four segments.
corners as (
    select
        *,
        yt + nc - yc as k2,
        (yt + nc - yc) * sign(yt) as gain2,
        case when yc > nt - yt then yt + nc else nt + nc - yc end as k3,
        case when yc > nt - yt then (yt + nc) * (sign(yt) - yc / nc) else (nt + nc - yc) * yt / nt end as gain3
    from ends
),

oracles as (
    select
        *,
        yt * yt / 2 + (n - yt - yc) * yt + yc * (yt + qini_end) / 2 as best_qini_area,
        (yt * yt + (k2 - yt) * (yt + gain2) + (k3 - k2) * (gain2 + gain3) + (n - k3) * (gain3 + gain_end)) / 2
            as best_gain_area
    from corners
)

select
    outcome_id,
    arm_id,
    learner_id,
    is_binary,
    (qini_area - n * qini_end / 2) / nullif(best_qini_area - n * qini_end / 2, 0) as qini_sklift,
    (gain_area - n * gain_end / 2) / nullif(best_gain_area - n * gain_end / 2, 0) as auuc_sklift,
    (qini_sum / (n + 1) - qini_end / 2) / nullif(abs(round(qini_end, 12)), 0) as qini_causalml,
    gain_sum / (n + 1) / nullif(abs(round(gain_end, 12)), 0) as auuc_causalml
from oracles

with

areas as (
    select
        outcome_id,
        arm_id,
        learner_id,
        is_test,
        sum(qini_area) as qini_area,
        sum(gain_area) as gain_area,
        sum(qini_sum) as qini_sum,
        sum(gain_sum) as gain_sum
    from {{ ref('uplift', 'int_uplift__rank_marks') }}
    where is_test
    group by all
),

ends as (
    select
        areas.*,
        is_binary,
        all_treated as nt,
        all_control as nc,
        all_y_treated as yt,
        all_y_control as yc,
        all_treated + all_control as n,
        all_y_treated - all_y_control * all_treated / all_control as qini_end,
        (all_y_treated / all_treated - all_y_control / all_control) * (all_treated + all_control) as gain_end
    from areas
    inner join {{ ref('uplift', 'int_uplift__rank_totals') }} using (outcome_id, arm_id, is_test)
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
    where all_treated > 0 and all_control > 0
),

-- The oracle for AUUC ranks treated responders, then control non-responders, then the larger of
-- the two groups that are left, so its curve has four segments.
oracles as (
    select
        *,
        yt * yt / 2 + (n - yt - yc) * yt + yc * (yt + qini_end) / 2 as best_qini_area,
        yt + nc - yc as k2,
        (yt + nc - yc) * sign(yt) as gain2,
        case when yc > nt - yt then yt + nc else nt + nc - yc end as k3,
        case when yc > nt - yt then (yt + nc) * (sign(yt) - yc / nc) else (nt + nc - yc) * yt / nt end as gain3
    from ends
),

stacked as (
    select
        outcome_id,
        arm_id,
        learner_id,
        is_binary,
        {{ uplift.stack('position', {
            'metric': ["'qini_sklift'", "'auuc_sklift'", "'qini_causalml'", "'auuc_causalml'"],
            'value': [
                '(qini_area - n * qini_end / 2) / nullif(best_qini_area - n * qini_end / 2, 0)',
                '(2 * gain_area - n * gain_end) / nullif(yt * yt + (k2 - yt) * (yt + gain2)
                    + (k3 - k2) * (gain2 + gain3) + (n - k3) * (gain3 + gain_end) - n * gain_end, 0)',
                '(qini_sum / (n + 1) - qini_end / 2) / nullif(abs(round(qini_end, 12)), 0)',
                'gain_sum / (n + 1) / nullif(abs(round(gain_end, 12)), 0)',
            ],
        }) }}
    from oracles
)

select outcome_id, arm_id, learner_id, position, metric, value
from stacked
where is_binary or metric like '%causalml'

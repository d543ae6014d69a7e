{% set keys = 'outcome_id, arm_id, learner_id' %}

with

cut as (
    select
        cells.*,
        percent,
        {{ uplift.share_inside('percent / 1e2') }} as inside
    from {{ ref('uplift', 'int_uplift__cells') }} as cells
    cross join ({{ uplift.series('percent', 0, 100) }}) as percents
    where step > 0
),

points as (
    select
        {{ keys }},
        percent,
        sum(step_weight * inside * g) / sum(step_weight * n) as gain,
        sum(step_weight * g) / sum(step_weight * n) as overall,
        percent = 0 or least(sum(inside * n_treated), sum(inside * n_control)) > 0 as has_both_arms
    from cut
    group by {{ keys }}, percent
),

terms as (
    select {{ keys }}, percent, 'gain' as curve, step, cell, inside as slope, -inside * gain / (percent / 1e2) as level
    from cut
    inner join points using ({{ keys }}, percent)
    where percent > 0

    union all

    select {{ keys }}, percent, 'qini' as curve, step, cell, inside - percent / 1e2, (percent / 1e2 - inside) * mean_g
    from cut
    where percent between 1 and 99
),

errors as (
    {{ uplift.influence_error('terms', ['percent', 'curve']) }}
),

curves as (
    select
        {{ keys }},
        percent,
        percent / 1e2 as share,
        case when has_both_arms then gain end as gain,
        case when has_both_arms and percent = 100 then 0 when has_both_arms then gain - percent / 1e2 * overall end as qini,
        max(se) filter (where curve = 'gain' and has_both_arms) as gain_se,
        case when percent in (0, 100) then 0 else max(se) filter (where curve = 'qini' and has_both_arms) end as qini_se,
        max(lean) filter (where curve = 'gain') as gain_lean,
        max(lean) filter (where curve = 'qini') as qini_lean,
        coalesce(max(df), 1) as df
    from points
    left join errors using ({{ keys }}, percent)
    group by {{ keys }}, percent, has_both_arms, points.gain, overall
)

select
    study,
    run_id,
    outcome,
    arm,
    learner,
    share,
    goal_sign * gain / nullif(share, 0) as uplift,
    {{ uplift.interval('goal_sign * gain / nullif(share, 0)', 'gain_se / nullif(share, 0)', lean='goal_sign * gain_lean') }},
    goal_sign * gain * population as incremental_outcome,
    {{ uplift.interval(
        'goal_sign * gain * population', 'gain_se * population', prefix='incremental_', lean='goal_sign * gain_lean'
    ) }},
    goal_sign * gain as incremental_outcome_per_unit,
    gain,
    qini,
    {{ uplift.interval('qini', 'curves.qini_se', prefix='qini_', lean='qini_lean') }}
from curves
inner join {{ ref('uplift', 'int_uplift__rankers') }} using ({{ keys }})
order by {{ keys }}, percent

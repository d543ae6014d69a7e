-- Which offer did best in each segment? Where the intervals of two offers overlap, either may be best.
with

-- On the Qini curve, `gain` has the sign of the outcome's goal.
goals as (
    select
        outcome,
        max(sign(gain * uplift)) as goal_sign
    from {{ ref('uplift', 'uplift__curves') }}
    where gain != 0
    group by outcome
)

select
    segments.outcome,
    segments.feature,
    segments.level,
    segments.arm as best_arm,
    segments.uplift,
    segments.ci_lower,
    segments.ci_upper,
    segments.direction
from {{ ref('uplift', 'uplift__segments') }} as segments
inner join goals on segments.outcome = goals.outcome
where segments.uplift is not null
qualify row_number() over (
    partition by segments.outcome, segments.feature, segments.level
    order by goals.goal_sign * segments.uplift desc, segments.arm
) = 1
order by segments.outcome, segments.feature, segments.level_order

-- Those who seem to give the most for their cost are often those whose cost was underestimated. The list's
-- rows were predicted out of fold, so those that got the arm show by how much.
with

paid as (
    select arm_id, grade, paid_outcome, paid_y, weight * inverse_probability as w
    from ({{ uplift.prices(uplift.study()) }}) as priced
    where incentive > 0 and not is_test and paid_y is not null and inverse_probability > 0
),

sums as (
    select
        arm_id,
        grade,
        sum(w) as w,
        sum(w * paid_outcome) as predicted,
        sum(w * paid_y) as measured,
        sum(power(w * (paid_y - paid_outcome), 2)) as squares
    from paid
    group by arm_id, grade
),

-- One more typical payment goes into each error, so that a grade in which nobody collected does not seem certain.
arms as (
    select arm_id, sum(w) as arm_total, coalesce(avg(power(w * paid_y, 2)) filter (where paid_y != 0), 0) as one_more
    from paid
    group by arm_id
),

-- Depth is the logarithm of the share of units that rank higher: the error changes fastest at the top.
grades as (
    select
        *,
        ln(0.5e0 + 20 * (
            coalesce(sum(w) over (partition by arm_id order by grade desc), 0) - coalesce(w, 0) / 2
        ) / arm_total) as depth
    from arms
    cross join ({{ uplift.series('grade', -200, 200) }}) as every_grade
    left join sums using (arm_id, grade)
),

neighbours as (
    select
        own.arm_id, own.grade, own.one_more, other.w, other.predicted, other.measured, other.squares,
        exp(-power(own.depth - other.depth, 2)) as nearness
    from grades as own
    inner join grades as other on own.arm_id = other.arm_id
    where other.w > 0
),

smoothed as (
    select
        arm_id,
        grade,
        sum(nearness * predicted) / sum(nearness * w) as predicted,
        sum(nearness * measured) / sum(nearness * w) as measured,
        (sum(nearness * nearness * squares) + one_more * power(max(nearness), 2)) / power(sum(nearness * w), 2) as variance
    from neighbours
    group by arm_id, grade, one_more
),

-- A prediction is taken to be within about 25%, so a noisier measurement than that counts for little.
trusted as (
    select *, coalesce(1 - variance / nullif(variance + power(greatest(predicted, measured) / 4, 2), 0), 1) as trust
    from smoothed
)

select
    arm_id,
    grade,
    -- A budget is a limit, so the correction errs high, by 0.7 of its standard error.
    trust * (measured - predicted) + 0.7e0 * sqrt(trust * variance) as correction
from trusted

with

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

comparisons as (
    select * from {{ ref('uplift', 'int_uplift__comparisons') }}
),

counts as (
    select * from {{ ref('uplift', 'uplift__row_counts') }}
),

assigned as (
    select arm, sum(n) as n_assigned from counts where reason in ('used', 'no outcome') group by arm
),

gaps as (
    select
        outcome_id,
        arm_id,
        n_assigned,
        1 - sum(totals.n) / n_assigned as missing
    from {{ ref('uplift', 'int_uplift__outcome_totals') }} as totals
    inner join arms on given_arm = arm_id
    inner join assigned using (arm)
    group by outcome_id, arm_id, n_assigned
),

controls as (
    select outcome_id, n_assigned as n_control, missing as missing_control from gaps where arm_id = 0
),

spreads as (
    select
        outcome_id,
        sum(size) as n,
        max(highest) as highest,
        min(lowest) as lowest,
        sum(total) / nullif(sum(size), 0) as mean,
        sum(squares) - power(sum(total), 2) / nullif(sum(size), 0) as squares,
        -- A thousandth of the rows, unless those are most of the few that are not 0.
        greatest(1, floor(least(sum(n) / 1000, sum(n_nonzero) / 5))) as n_few
    from {{ ref('uplift', 'int_uplift__outcome_totals') }}
    group by outcome_id
    having not bool_and(is_binary)
),

extremes as (
    select
        outcome_id,
        y,
        n_few,
        weight * power(y - mean, 2) / squares as share,
        row_number() over (partition by outcome_id order by abs(y - mean) desc, weight desc) as place
    from {{ ref('uplift', 'int_uplift__outcome_rows') }}
    inner join spreads using (outcome_id)
    where highest > lowest and power(y - mean, 2) > 2 * squares / n
),

dominant as (
    select outcome_id, count(*) as n_rows, sum(share) as share, max(share) as top_share, min_by(y, place) as top
    from extremes
    where place <= n_few
    group by outcome_id
    having max(share) > 0.5 or sum(share) > 0.8
)

select
    'missing_outcome' as check_name,
    outcome || ', ' || arm as subject,
    printf(
        {{ uplift.literal("Outcome '%s' is missing in %.1f%% of '%s' and %.1f%% of the control. If the treatment "
            ~ 'changed who was measured, the uplift is biased. If missing means none, fill it with derive and coalesce.') }},
        outcome, 100 * missing, arm, 100 * missing_control
    ) as message
from gaps
inner join controls using (outcome_id)
inner join comparisons using (outcome_id, arm_id)
where
    greatest(missing, missing_control) > 0.2
    or power(missing - missing_control, 2) > 6.63 * (1 / n_assigned + 1 / n_control)
    * (missing + missing_control) / 2 * (1 - (missing + missing_control) / 2)

union all

select 'rare_outcome', outcome, printf(
    {{ uplift.literal("Outcome '%s' hardly varies for the size of the smallest arm, so its intervals are rough.") }}, outcome
)
from comparisons
where arm_id = 1 and has_few_events

union all

select 'dominant_row', outcome, case
    when top_share > 0.5
        then printf('One row, with the value %s, makes up most', {{ uplift.number_text('top') }})
    else printf('%,d rows, with values up to %s, make up %.0f%%', n_rows, {{ uplift.number_text('top') }}, 100 * share)
end || printf(
    {{ uplift.literal(" of the variance of outcome '%s', so its effect rests on them. Check them, or cap the outcome, "
        ~ 'as in {column: %s, cap: 99.9%%}.') }},
    outcome, outcome
)
from dominant
inner join comparisons using (outcome_id)
where arm_id = 1

union all

select 'learning', outcome, printf(
    {{ uplift.literal("No model was trained for '%s', because %s. The averages still hold.") }}, outcome, not_learned_because
)
from comparisons
where arm_id = 1 and not_learned_because is not null

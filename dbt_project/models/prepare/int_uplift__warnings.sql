-- What a reader should know, though the run goes on.
{% set study = uplift.study() %}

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
        sum(n) as n,
        max(highest) as highest,
        min(lowest) as lowest,
        sum(total) / nullif(sum(n), 0) as mean,
        sum(squares) as squares
    from {{ ref('uplift', 'int_uplift__outcome_totals') }}
    group by outcome_id
)

select
    'missing_outcome' as check_name,
    outcome || ', ' || arm as subject,
    printf(
        {{ uplift.literal("Outcome '%s' is missing in %.1f%% of '%s' and %.1f%% of the control. If the treatment "
            ~ 'changed who was measured, the uplift is biased; if missing means none, fill it with 0.') }},
        outcome, 100 * missing, arm, 100 * missing_control
    ) as message
from gaps
inner join controls using (outcome_id)
inner join comparisons using (outcome_id, arm_id)
where
    power(missing - missing_control, 2) > 6.63 * (1 / n_assigned + 1 / n_control)
    * (missing + missing_control) / 2 * (1 - (missing + missing_control) / 2)

union all

select 'small_arm', arm, printf(
    {{ uplift.literal("Arm '%s' has only %d independent rows or clusters, so every interval that rests on it is wide.") }},
    arm, n_groups
)
from arms
where n_groups < 30 or (n < 100 and n < 0.1 * n_units)

union all

select 'constant_feature', feature, printf(
    {{ uplift.literal("Feature '%s' is the same in every row, so nothing is learned from it.") }}, feature
)
from {{ ref('uplift', 'int_uplift__feature_cells') }}
inner join {{ ref('uplift', 'int_uplift__features') }} using (feature_id)
group by feature
having min(band) = max(band) and coalesce(min(lowest) = max(highest), true)

union all

select 'dominant_row', outcome, printf(
    {{ uplift.literal("One row, with the value %s, makes up most of the variance of outcome '%s'. "
        ~ 'Check it, or cap the outcome with derive.') }},
    {{ uplift.number_text('case when highest - mean > mean - lowest then highest else lowest end') }}, outcome
)
from spreads
inner join comparisons using (outcome_id)
where arm_id = 1 and highest > lowest and power(greatest(highest - mean, mean - lowest), 2) > (squares - n * mean * mean) / 2

union all

select 'learning', outcome, printf(
    {{ uplift.literal("No model was trained for '%s', because %s. The averages still hold.") }}, outcome, not_learned_because
)
from comparisons
where arm_id = 1 and not_learned_because is not null

union all

select 'population', 'treatment.assignment_probability', printf(
    '%,d rows had no chance of another arm and are left out. The results are about the other %,d.',
    cast(sum(n) as bigint), (select max(n_units) from arms)
)
from counts
where reason = 'assigned with probability 1'
having sum(n) > 0

union all

select 'overlap', arm || ', ' || estimand, printf('Poor overlap: the %s of %s %s.', upper(estimand), arm, case
    when not is_supported then 'is withheld, because ' || reason
    else printf(
        'leaves out %,d units, and weights the rest as if there were %,.0f treated and %,.0f controls',
        n_trimmed, effective_n_treated, effective_n_control
    )
end)
from {{ ref('uplift', 'uplift__support') }}
where
    n_target > 0 and (
        not is_supported or n_trimmed > 0.01 * n_target
        or least(effective_n_treated, effective_n_control) < 0.2 * (select min(n) from arms)
    )

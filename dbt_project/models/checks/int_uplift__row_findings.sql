-- An amount that is blank for non-buyers would compare the buyers only.
select 'blank_outcome' as check_name, outcome as subject, printf(
    {{ uplift.literal("Outcome '%s' is often blank and never 0. If blank means none, add "
        ~ "derive: {filled: 'coalesce(\"%s\", 0)'} and use filled as the outcome.") }},
    outcome, replace(outcome, {{ uplift.literal("'") }}, {{ uplift.literal("''") }})
) as message
from {{ ref('uplift', 'int_uplift__outcome_totals') }}
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id)
where arm_id = 1
group by outcome
having
    min(lowest) > 0
    and sum(n) < 0.8 * (select sum(n) from {{ ref('uplift', 'uplift__row_counts') }} where reason in ('used', 'no outcome'))

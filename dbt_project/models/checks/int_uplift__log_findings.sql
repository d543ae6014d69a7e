{% set study = uplift.study() %}

with

counts as (
    select
        count(distinct unit_id) as n_units,
        count(distinct case when reason = 'in several arms' then unit_id end) as n_in_several,
        min(unit_id) filter (where reason = 'in several arms') as example,
        count(*) filter (where reason = 'window not closed') as n_open,
        count(*) filter (where reason = 'used') as n_used,
        count(*) filter (where reason = 'used' and assigned is null) as n_untimed,
        min(line) filter (where reason = 'used' and assigned is null) as first_untimed
    from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where is_selected and arm_id is not null and {{ 'true' if study.assigned_at else 'false' }}
)

select 'assignments' as check_name, 'arms' as subject, printf(
    {{ uplift.literal("%,d of %,d units are logged in more than one arm, such as '%s', so the assignment cannot be trusted. "
        ~ 'If the log holds several campaigns, keep one with `where`, or add its column to unit_id and treatment.strata.') }},
    n_in_several, n_units, example
) as message
from counts
where n_in_several > 0.05 * n_units

union all

select 'assignments', 'assigned_at', printf(
    {{ uplift.literal("%,d rows have no time in '%s', the first in row %d. A control needs one too: "
        ~ 'the time at which it would have been sent the offer.') }},
    n_untimed, {{ uplift.literal(study.assigned_at) }}, first_untimed
)
from counts
where n_untimed > 0

union all

select 'events', 'after', printf(
    'For %,d of %,d units, a window after assignment runs past the end of its event log, so their outcomes are not in yet. '
    || 'Wait, or shorten `days`. If a log is complete beyond its last event, set as_of in its source to that day.',
    n_open, n_open + n_used
)
from counts
where n_open > 0 and n_used < greatest(20, 0.02 * n_open)

with

reasons as (
    select row_id, cast(null as int) as arm_id, 'ineligible' as exclusion
    from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used' and not is_eligible

    union all

    select row_id, case when not lacks_controls then arm_id end, 'outside_study'
    from ({{ uplift.with_trimming(ref('uplift', 'int_uplift__propensities')) }}) as trimmed
    where lacks_treated or lacks_controls

    union all

    select row_id, arm_id, 'outside_study' from {{ ref('uplift', 'int_uplift__in_gaps') }}
)

-- A reason that holds for every arm replaces those for single arms, and 'ineligible' sorts first.
select distinct
    row_id,
    case when not bool_or(arm_id is null) over (partition by row_id) then arm_id end as arm_id,
    min(exclusion) over (partition by row_id) as exclusion
from reasons

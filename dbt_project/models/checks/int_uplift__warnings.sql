with

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
)

select check_name, subject, message from {{ ref('uplift', 'int_uplift__outcome_warnings') }}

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

select 'population', 'study', printf(
    '%,d rows could not have got every arm, and are left out. The results are about the other %,d.',
    cast(sum(n) as bigint), (select max(n_units) from arms)
)
from {{ ref('uplift', 'uplift__row_counts') }}
where reason in ('assigned with probability 1', 'stratum lacks an arm')
-- A sent list always has such rows.
having sum(n) > 0 and {{ 'false' if uplift.study().rounds else 'true' }}

union all

select 'assignments', reason, printf(case reason
    when 'logged again' then '%,d rows log a unit again. Its first assignment counts.'
    when 'in several arms' then '%,d rows are of units that are logged in more than one arm, and are left out.'
    else '%,d units are left out because their window after assignment runs past the end of its event log.'
end, cast(sum(n) as bigint))
from {{ ref('uplift', 'uplift__row_counts') }}
where reason in ('logged again', 'in several arms', 'window not closed')
group by reason

union all

select 'overlap', arm || ', ' || estimand, printf(
    {{ uplift.literal("Poor overlap: the effect of '%s' on %s (%s) %s.") }},
    arm,
    case estimand when 'ate' then 'everyone' when 'att' then 'the treated' else 'the untreated' end,
    upper(estimand),
    case
        when not is_supported then 'is withheld, because ' || reason
        else printf(
            'leaves out %,d units, and weights the rest as if there were %,.0f treated and %,.0f controls',
            n_trimmed, effective_n_treated, effective_n_control
        )
    end
)
from {{ ref('uplift', 'uplift__support') }}
where
    n_target > 0 and (
        not is_supported or n_trimmed > 0.01 * n_target
        or least(effective_n_treated, effective_n_control) < 0.2 * (select min(n) from arms)
    )

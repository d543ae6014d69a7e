{{ config(materialized='view') }}

with

flagged as (
    select
        options.*,
        policy_id,
        policy_kind,
        policy,
        chosen_arm,
        priority,
        case when is_open and is_selected and arm_id = chosen_arm then 1e0 else 0 end as targeted,
        case
            when not is_open then 0
            when policy_kind = 'targeted' then cast(arm_id = chosen_arm as double)
            -- Only the last step's rows are new to the rules, so they stand for all the test rows.
            when policy_kind = 'rules' and arm_id = coalesce(nullif(rule_arm, 0), chosen_arm) then mix * coalesce(stands_for, 0)
            when policy_kind = 'rules' then 0
            else mix
        end as chance,
        case policy_kind
            when 'targeted' then is_selected
            when 'baseline' then is_picked is not null
            when 'rules' then rule_arm > 0
            else true
        end as is_in
    from {{ ref('uplift', 'int_uplift__options') }} as options
    left join {{ ref('uplift', 'int_uplift__choices') }} using (decision_id)
    left join {{ ref('uplift', 'int_uplift__rule_members') }} using (row_id)
    inner join {{ ref('uplift', 'int_uplift__policy_mixes') }} using (is_test, arm_id)
    left join {{ ref('uplift', 'int_uplift__baseline_picks') }} using (baseline_id, decision_id)
)

select
    *,
    case when is_in then chance else 0 end as selected,
    case when is_in then 0 else chance end as rest
from flagged

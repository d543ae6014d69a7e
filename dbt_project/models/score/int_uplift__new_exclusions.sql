select row_id, cast(null as int) as arm_id, 'outside_study' as exclusion
from {{ ref('uplift', 'stg_uplift__new_rows') }}
where false

select row_id, arm_id, 'outside_study' as exclusion
from {{ ref('uplift', 'int_uplift__assignment') }}
where lacks_treated or lacks_controls

select
    {{ uplift.run_columns(uplift.study()) }},
    reason,
    arm,
    count(*) as n
from {{ ref('uplift', 'int_uplift__accounted_rows') }}
group by reason, arm
order by reason != 'used', reason, min(arm_id), arm

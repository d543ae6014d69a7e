select cast(floor(percentile_cont(0.5) within group (order by assigned / 864e8)) as double) as typical_day
from {{ ref('uplift', 'int_uplift__accounted_rows') }}
where reason = 'used' and {{ 'true' if uplift.study().assigned_at else 'false' }}

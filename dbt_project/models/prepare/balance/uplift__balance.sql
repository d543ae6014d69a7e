select
    {{ uplift.run_columns(uplift.study()) }},
    arm,
    feature,
    level,
    sample,
    mean_treated,
    mean_control,
    smd,
    variance_ratio
from {{ ref('uplift', 'int_uplift__balance') }}
inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm_id)
order by arm_id, sample != 'raw', sample, feature_id, band

select
    feature_id,
    band,
    cast(sum(n) as double) as n_trained
from {{ ref('uplift', 'int_uplift__feature_cells') }}
where sample = 'raw'
group by feature_id, band

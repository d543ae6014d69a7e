select
    feature_id,
    band,
    -- Weighted, and scaled to the number of rows.
    sum(w) * sum(sum(n)) over (partition by feature_id) / sum(sum(w)) over (partition by feature_id) as n_trained
from {{ ref('uplift', 'int_uplift__feature_cells') }}
where sample = 'raw'
group by feature_id, band

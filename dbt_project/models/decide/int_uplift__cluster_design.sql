{% set study = uplift.study() %}

-- Pooled rounds make each customer a cluster, which says nothing of how they were assigned.
select coalesce(bool_and(is_whole), false) and {{ 'true' if study.has_own_cluster else 'false' }} as clusters_are_whole
from (
    select min(given_arm) = max(given_arm) as is_whole
    from {{ ref('uplift', 'int_uplift__units') }}
    where cluster is not null
    group by cluster{{ ', stratum_id' if study.rounds and study.has_own_cluster }}
) as each_cluster

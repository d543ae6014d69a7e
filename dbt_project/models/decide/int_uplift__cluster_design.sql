select coalesce(bool_and(is_whole), false) as clusters_are_whole
from (
    select min(given_arm) = max(given_arm) as is_whole
    from {{ ref('uplift', 'int_uplift__units') }}
    where cluster is not null
    group by cluster
) as each_cluster

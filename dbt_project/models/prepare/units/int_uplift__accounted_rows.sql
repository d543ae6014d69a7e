{{ config(materialized='view') }}

select
    labelled.*,
    coalesce(strata.stratum_id, 0) as stratum_id,
    coalesce(labelled.logged_probability, strata.share) as probability,
    case when own_reason = 'used' and lacks_an_arm then 'stratum lacks an arm' else own_reason end as reason
from {{ ref('uplift', 'int_uplift__labelled_rows') }} as labelled
left join {{ ref('uplift', 'int_uplift__strata') }} as strata
    on labelled.stratum = strata.stratum and labelled.arm_id = strata.given_arm

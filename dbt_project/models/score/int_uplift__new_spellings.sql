with

spellings as (
    {{ uplift.count_spellings(ref('uplift', 'stg_uplift__new_rows')) }}
),

trained as (
    select distinct feature_id, level_key, level, code from {{ ref('uplift', 'int_uplift__spellings') }}
)

select feature_id, spelling, n, level, code
from spellings
left join trained using (feature_id, level_key)

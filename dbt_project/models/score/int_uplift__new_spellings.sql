with

spellings as (
    {{ uplift.count_spellings(ref('uplift', 'stg_uplift__new_rows'), 'is_eligible') }}
),

trained as (
    select distinct feature_id, level_key, level, code from {{ ref('uplift', 'int_uplift__spellings') }}
)

-- Every spelling is encoded, and only eligible rows are counted.
select feature_id, spelling, level_key, n_training as n, level, code
from spellings
left join trained using (feature_id, level_key)

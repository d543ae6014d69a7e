with

levels as (
    select
        feature_id,
        code,
        row_number() over (partition by feature_id order by level) as sorted_at
    from {{ ref('uplift', 'int_uplift__spellings') }}
    where code < 100 and {{ uplift.literal(uplift.study().categories) }} = 'one_hot'
    group by feature_id, code, level
)

select
    feature_id,
    code,
    cast(row_number() over (order by feature_id, sorted_at) - 1 as int) as position,
    kind = 'category' and code is null as is_category
from {{ ref('uplift', 'int_uplift__features') }}
left join (select * from levels where sorted_at > 1) as kept using (feature_id)

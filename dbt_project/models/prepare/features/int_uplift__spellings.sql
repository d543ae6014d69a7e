with

spellings as (
    {{ uplift.count_spellings(ref('uplift', 'int_uplift__units'), 'not is_held_out') }}
),

levels as (
    select
        feature_id,
        level_key,
        min(spelling) filter (where is_commonest) as level,
        sum(n_training) as n_training
    from (
        select *, n = max(n) over (partition by feature_id, level_key) as is_commonest from spellings
    ) as counted
    group by feature_id, level_key
),

ranked as (
    select
        *,
        row_number() over (partition by feature_id order by n_training desc, level_key) - 1 as position
    from levels
)

select
    feature_id,
    spelling,
    level_key,
    level,
    cast(case when ranked.n_training > 0 and position < 1000 then position end as int) as code
from spellings
inner join ranked using (feature_id, level_key)

{% set study = uplift.study() %}

with

used as (
    select * from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used'
),

size as (
    select count(*) filter (where cluster is null) + count(distinct cluster) as n_groups from used
),

strata as (
    select
        split_key,
        min(fold_key) as fold_key,
        bool_or(is_marked_test) as is_marked_test,
        case when min(arm_id) = max(arm_id) then min(arm_id) else -1 end as stratum
    from used
    where (select n_groups from size) <= {{ uplift.max_blocks() }}
    group by split_key
),

splits as (
    select
        *,
        coalesce(
            is_marked_test,
            row_number() over (partition by stratum order by split_key)
            <= round({{ uplift.number(study.test_split.share) }} * count(*) over (partition by stratum))
        ) as is_test
    from strata
)

select
    split_key,
    is_test,
    row_number() over (order by split_key) - 1 as block_id,
    fold_key - fold_key % 12 + row_number() over (order by is_test, stratum, fold_key) % 12 as fold_key
from splits

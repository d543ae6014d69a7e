with

used as (
    select * from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used'
),

strata as (
    select
        split_key,
        min(fold_key) as fold_key,
        bool_or(is_marked_test) as is_marked_test,
        case when min(arm_id) = max(arm_id) then min(arm_id) else -1 end as stratum
    from used
    where (select n_groups from {{ ref('uplift', 'int_uplift__step_shares') }}) <= {{ uplift.max_blocks() }}
    group by split_key
),

placed as (
    select
        *,
        row_number() over (partition by stratum order by split_key) as place,
        count(*) over (partition by stratum) as n_places
    from strata
),

steps as (
    select
        placed.*,
        coalesce(
            cast(is_marked_test as int),
            cast(place <= round(after_first * n_places) as int)
            + cast(place <= round(after_second * n_places) as int)
            + cast(place <= round(after_last * n_places) as int)
        ) as step
    from placed
    cross join {{ ref('uplift', 'int_uplift__step_shares') }}
)

select
    split_key,
    step,
    row_number() over (order by split_key) - 1 as block_id,
    fold_key - fold_key % 12 + row_number() over (order by step, stratum, fold_key) % 12 as fold_key
from steps

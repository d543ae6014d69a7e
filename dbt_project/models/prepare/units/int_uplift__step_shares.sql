-- By default, models are fitted on the first 20%, 40% and 70% of the units, and each is judged on the next ones.
-- A step is skipped if it has too little to learn from, and a large study needs fewer.
{% set split = uplift.study().test_split %}

with

used as (
    select * from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used'
),

sizes as (
    select
        count(*) as n,
        count(*) filter (where cluster is null) + count(distinct cluster) as n_groups,
        (
            select min(n_groups) from (
                select count(*) filter (where cluster is null) + count(distinct cluster) as n_groups from used group by arm_id
            ) as arms
        ) as fewest_groups
    from used
)

select
    n_groups,
    {% if split %}
        0e0 as after_first,
        0e0 as after_second,
        {{ uplift.number(split.share) }} as after_last
    {% else %}
        case when n between 2000 and 5e5 and fewest_groups >= 120 then 0.8e0 else 0 end as after_first,
        case when n >= 1000 and fewest_groups >= 60 and n not between 1e5 and 5e5 then 0.6e0 else 0 end as after_second,
        case when n < 1e5 or fewest_groups < 120 then 0.3e0 when n <= 5e5 then 0.5e0 else 0 end as after_last
    {% endif %}
from sizes

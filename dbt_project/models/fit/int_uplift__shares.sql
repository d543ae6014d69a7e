-- A planned share that the data is allowed to contradict is not used. Strata are too small to split.
{% set study = uplift.study() %}

with

sizes as (
    select
        outcome_id,
        is_test,
        stratum_id,
        given_arm,
        coalesce(sum(weight) filter (where y is not null), 0) as size
    from {{ ref('uplift', 'int_uplift__outcome_rows') }}
    group by all
),

every_split as (
    select outcome_id, splits.is_test, stratum_id, given_arm, sum(size) as size
    from sizes
    inner join (values (false), (true)) as splits (is_test) on stratum_id > 0 or sizes.is_test = splits.is_test
    group by all
)

select
    outcome_id,
    is_test,
    stratum_id,
    given_arm,
    coalesce(
        {{ 'planned_share,' if 'sample_ratio' not in study.checks.allow and not study.treatment.strata }}
        size / nullif(sum(size) over (partition by outcome_id, is_test, stratum_id), 0)
    ) as share
from every_split
inner join {{ ref('uplift', 'int_uplift__arms') }} on given_arm = arm_id

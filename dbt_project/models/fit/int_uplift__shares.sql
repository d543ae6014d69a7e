-- A planned share that the data is allowed to contradict is not used.
select
    outcome_id,
    is_test,
    given_arm,
    coalesce(
        {{ 'planned_share,' if 'sample_ratio' not in uplift.study().checks.allow }}
        totals.n / nullif(sum(totals.n) over (partition by outcome_id, is_test), 0)
    ) as share
from {{ ref('uplift', 'int_uplift__outcome_totals') }} as totals
inner join {{ ref('uplift', 'int_uplift__arms') }} on given_arm = arm_id

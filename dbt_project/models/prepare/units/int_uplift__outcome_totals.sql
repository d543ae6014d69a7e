select
    outcome_id,
    given_arm,
    is_test,
    count(y) as n,
    sum(weight) filter (where y is not null) as size,
    count(distinct block_id) filter (where y is not null) as n_groups,
    count(*) filter (where y != 0) as n_nonzero,
    sum(weight * y) as total,
    sum(weight * y * y) as squares,
    min(y) as lowest,
    max(y) as highest,
    coalesce(bool_and(y in (0, 1)), true) as is_binary
from {{ ref('uplift', 'int_uplift__outcome_rows') }}
group by outcome_id, given_arm, is_test

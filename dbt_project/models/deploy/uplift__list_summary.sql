select
    study,
    run_id,
    status,
    best_arm,
    send_arm,
    count(*) as n,
    sum(expected_profit) as expected_profit,
    sum(expected_cost) as expected_cost
from {{ ref('uplift', 'uplift__audience') }}
group by study, run_id, status, best_arm, send_arm
order by status, best_arm, send_arm

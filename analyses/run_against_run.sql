-- How did the headline figures move from each run to the next, and was it the data that changed?
select
    run_id,
    started_at,
    outcome,
    arm,
    estimate,
    policy,
    profit,
    estimate - lag(estimate) over earlier as estimate_change,
    qini - lag(qini) over earlier as qini_change,
    profit - lag(profit) over earlier as profit_change,
    fingerprint != lag(fingerprint) over earlier as data_changed
from {{ ref('uplift', 'uplift__runs') }}
window earlier as (partition by study, outcome, arm order by started_at, run_id)
order by started_at, run_id

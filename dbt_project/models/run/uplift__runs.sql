{{ config(materialized='incremental', incremental_strategy='append', full_refresh=false, on_schema_change='append_new_columns') }}
{% set study = uplift.study() %}

with

-- The first arm on the outcome that decisions rest on: its ATE, else the first estimand with support.
headline as (
    select effects.*, n_units
    from {{ ref('uplift', 'uplift__effects') }} as effects
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome, arm)
    where is_headline and estimand != 'late' and outcome_id = {{ study.money.outcome_id }}
    order by estimate is null, arm_id, estimand != 'ate', estimand desc
    limit 1
)

select
    headline.study,
    headline.run_id,
    started_at,
    fingerprint,
    versions,
    settings,
    n_units,
    headline.outcome,
    headline.arm,
    estimand,
    estimate,
    headline.ci_lower,
    headline.ci_upper,
    qini,
    verdict,
    policies.policy,
    expected_profit as profit
from headline
inner join {{ ref('uplift', 'uplift__verdict') }} as verdicts
    on headline.outcome = verdicts.outcome and headline.arm = verdicts.arm
cross join (select fingerprint from {{ ref('uplift', 'int_uplift__recommendation') }}) as recommendation
cross join (select started_at, versions, settings from {{ ref('uplift', 'stg_uplift__study') }}) as request
inner join {{ ref('uplift', 'uplift__policies') }} as policies on policies.is_recommended
{% if is_incremental() %}
    where headline.run_id not in (select run_id from {{ this }})
{% elif execute and config.get('materialized') == 'table' and load_relation(this) %}
    -- A host project that makes every model a table must not lose the earlier runs.
    union all by name
    select * from {{ this }}
    where run_id not in (select run_id from headline)
{% endif %}

{% set study = uplift.study() %}
{% set columns = {'outcome_id': [], 'is_capped': [], 'y': []} %}
{% for cap in study.caps or [{'outcome_id': 0}] %}{% for prefix in ['', 'uncapped_' if study.caps else ''] %}
    {% do columns.outcome_id.append(cap.outcome_id) %}
    {% do columns.is_capped.append('true' if loop.first else 'false') %}
    {% do columns.y.append(prefix ~ 'y' ~ cap.outcome_id) %}
{% endfor %}{% endfor %}
{% set chances = ref('uplift', 'int_uplift__dr_scores') %}

with

outcome_rows as (
    select row_id, cluster_id, {{ uplift.stack('position', columns) }}
    from {{ ref('uplift', 'int_uplift__units') }}
    where {{ 'true' if study.caps else 'false' }}
),

compared as (
    select outcome_rows.*, arm_id, is_treated, balancing_weight, cap
    from outcome_rows
    inner join (
        select row_id, outcome_id, arm_id, is_treated, balancing_weight from {{ chances }}
        where is_treated is not null and has_overlap
    ) as chances using (row_id, outcome_id)
    inner join {{ ref('uplift', 'int_uplift__caps') }} using (outcome_id)
),

cells as (
    select
        outcome_id, arm_id, is_capped, is_treated, cluster_id,
        count(*) filter (where y > cap) as n_over,
        {{ uplift.moments('y', 'balancing_weight') }}
    from compared
    group by outcome_id, arm_id, is_capped, is_treated, cluster_id
),

differences as (
    {{ uplift.difference_in_means('cells', ['outcome_id', 'arm_id', 'is_capped']) }}
),

counts as (
    select outcome_id, arm_id, cast(sum(n_over) as bigint) as n_capped from cells group by outcome_id, arm_id
)

select
    study,
    run_id,
    outcome,
    arm,
    is_capped,
    cap,
    n_capped,
    uplift as estimate,
    {{ uplift.interval('uplift', 'differences.se') }}
from differences
inner join counts using (outcome_id, arm_id)
inner join {{ ref('uplift', 'int_uplift__caps') }} using (outcome_id)
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
order by outcome_id, arm_id, is_capped desc

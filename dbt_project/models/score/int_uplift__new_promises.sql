{{ config(materialized='view') }}
{% set study, arms = uplift.study('stg_uplift__new_study'), uplift.arm_ids() %}
{% set columns = {'arm_id': [], 'outcome_id': [], 'score': [], 'may_get': [], 'worth': [], 'gain': []} %}
{% for outcome in (study.evaluation or {}).outcomes or [0] %}{% for arm in arms %}
    {% for name, value in {
        'arm_id': arm, 'outcome_id': outcome, 'score': 'effect_%d_%d' % (outcome, arm) if study.evaluation else '0e0',
        'may_get': 'may_get_%d' % arm, 'worth': 'worth_%d' % arm, 'gain': 'gain_%d' % arm,
    }.items() %}{% do columns[name].append(value) %}{% endfor %}
{% endfor %}{% endfor %}

with

stacked as (
    select row_id, unit_id, {{ uplift.stack('position', columns) }}
    from {{ ref('uplift', 'int_uplift__new_offers') }}
),

chosen as (
    select unit_id, min(best_arm) as best_arm from {{ ref('uplift', 'uplift__scored') }} group by unit_id
)

select
    row_id,
    arm_key,
    outcome_id as stored_outcome_id,
    coalesce(score, average_uplift) as promised,
    best_arm = arms.arm as is_chosen,
    worth,
    gain,
    terms.contact_cost,
    terms.incentive
from stacked
inner join chosen using (unit_id)
inner join {{ ref('uplift', 'int_uplift__arms') }} as arms using (arm_id)
inner join {{ ref('uplift', 'int_uplift__terms') }} as terms using (outcome_id, arm_id)
where may_get

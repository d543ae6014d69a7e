{{ config(materialized='view') }}
{% set study = uplift.study() %}
{#- Release 0.1.0 stored no deployed model, and its own read the learners' columns. -#}
{% set is_deployed = uplift.fetch(ref('uplift', 'int_uplift__fitted'), 'part', "where part = 'deployed'") %}

with

encoded as (
    {{ uplift.encode(
        ref('uplift', 'stg_uplift__new_rows'), ref('uplift', 'int_uplift__new_spellings'), ['level_key', 'is_new_kind']
    ) }}
)

select
    row_id,
    unit_id,
    cluster,
    1e0 as weight,
    unit_value,
    {% for name in uplift.study('stg_uplift__new_study').keep %}k{{ loop.index0 }}, {% endfor %}
    {{ uplift.new_exclusions(uplift.stored_ranges(study)) }},
    {% set rule_arm = uplift.by_rule('arm_id') %}
    {{ rule_arm if study.policy == 'rules' else '0' }} as rule_arm
    {% if is_deployed %}
        {% for name in study.features %}, v{{ loop.index0 }}{% endfor %}
    {% else %}
        {{ uplift.matrix_columns() }}
    {% endif %}
from encoded
cross join {{ ref('uplift', 'int_uplift__new_limits') }}

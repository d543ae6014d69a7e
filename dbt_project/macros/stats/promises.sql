{#- In `uplift evaluate`: int_uplift__new_promises from the scoring before this build, under this build's ids. -#}
{% macro promises(study) %}
    {%- set arms = ref('uplift', 'int_uplift__arms') -%}
    {%- if study.evaluation %}
    {%- set outcomes = [] %}
    {%- for stored in study.evaluation.outcomes %}{% do outcomes.append([stored, loop.index0]) %}{% endfor %}
    select promises.*, arm_id, outcome_id
    from {{ study.evaluation.table }} as promises
    inner join {{ arms }} using (arm_key)
    inner join ({{ uplift.constants({'stored_outcome_id': 'int', 'outcome_id': 'int'}, outcomes) }}) as outcomes using (stored_outcome_id)
    {%- else %}
    {{ uplift.constants({
        'row_id': 'bigint', 'outcome_id': 'int', 'arm_id': 'int', 'is_chosen': 'boolean', 'promised': 'double',
        'worth': 'double', 'gain': 'double', 'contact_cost': 'double', 'incentive': 'double',
    }, []) }}
    {%- endif %}
{% endmacro %}

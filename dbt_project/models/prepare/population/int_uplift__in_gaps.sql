{% set gaps, units = uplift.stored_gaps(), ref('uplift', 'int_uplift__encoded') %}

select row_id, cast(null as int) as arm_id from {{ units }} as units where {{ uplift.in_gap(gaps, none) }}
{% for arm in gaps | map(attribute='arm_id') | reject('none') | unique %}
    union all
    select row_id, {{ arm }} from {{ units }} as units where {{ uplift.in_gap(gaps, arm) }}
{% endfor %}

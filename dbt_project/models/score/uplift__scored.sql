{% set study = uplift.study('stg_uplift__new_study') %}
{% set options = ref('uplift', 'int_uplift__new_options') %}
{% set arms = uplift.fetch(ref('uplift', 'int_uplift__arms'), 'arm_id, arm', 'where arm_id > 0 order by arm_id') %}

with

list as (
    {{ uplift.send_list(options, study, uplift.literal(study.audience.salt)) }}
),

by_arm as (
    select
        row_id
        {% for arm in arms %}, max(uplift) filter (where arm_id = {{ arm.arm_id }}) as uplift_{{ loop.index }}{% endfor %}
    from {{ options }}
    -- With one arm, the list already has its uplift.
    where {{ arms | length }} > 1
    group by row_id
)

select
    {{ uplift.run_columns(study) }},
    unit_id,
    cluster,
    best_arm,
    send_arm,
    status,
    assignment_probability,
    uplift,
    expected_profit,
    expected_cost,
    quadrant,
    {% for arm in arms %}
        {{ 'uplift_' ~ loop.index if arms | length > 1 else 'uplift' }} as {{ uplift.quote('uplift_' ~ arm.arm) }},
    {% endfor %}
    salt,
    (select started_at from {{ ref('uplift', 'stg_uplift__new_study') }}) as scored_at
from list
left join by_arm using (row_id)

{{ config(materialized='view') }}
{% set arms = uplift.arm_ids() %}

with

exclusions as (
    select
        row_id,
        min(exclusion) filter (where arm_id is null) as exclusion,
        {{ uplift.each_arm('bool_or(arm_id = #) as lacks_#', arms) }}
    from {{ ref('uplift', 'int_uplift__exclusions') }}
    group by row_id
)

select
    row_id,
    unit_id,
    cluster,
    weight,
    unit_value,
    {% for name in uplift.study().keep %}k{{ loop.index0 }}, {% endfor %}
    exclusion,
    {{ uplift.each_arm('coalesce(lacks_#, false) as is_outside_#', arms) }},
    {{ uplift.by_rule('arm_id') }} as rule_arm
    {% for name in uplift.study().features %}, v{{ loop.index0 }}{% endfor %}
from {{ ref('uplift', 'int_uplift__encoded') }}
left join exclusions using (row_id)
{{ 'where is_typical' if uplift.study().rounds }}

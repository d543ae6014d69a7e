{#- A row if what a send list sends is expected to pass its budget or its size. Only exploring can do that. -#}
{% macro overspend(list, offers, study) %}
    {%- set cost = 'sum(offers.weight * ' ~ uplift.of_arm('arms.arm_id', uplift.burden(study, 'cost_#'), uplift.arm_ids()) ~ ')' -%}
    select {{ cost }} as cost
    from {{ list }} as list
    inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on list.send_arm = arms.arm and arms.arm_id > 0
    inner join {{ offers }} as offers on list.unit_id = offers.unit_id
    where {{ 'true' if study.money.is_limited and study.audience.explore_share else 'false' }}
    having {{ cost }} > {{ uplift.allowance(study) }} * (1 + 1e-9)
{% endmacro %}

{#- A row if what a send list sends is expected to cost more than the budget. Only exploring can do that. -#}
{% macro overspend(list, offers, study) %}
    {%- set cost = 'sum(offers.weight * ' ~ uplift.of_arm('arms.arm_id', 'cost_#', uplift.arm_ids()) ~ ')' -%}
    select {{ cost }} as cost
    from {{ list }} as list
    inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on list.send_arm = arms.arm
    inner join {{ offers }} as offers on list.unit_id = offers.unit_id
    where {{ 'true' if study.money.budget is number and study.audience.explore_share else 'false' }}
    having {{ cost }} > {{ uplift.number(study.money.budget) }} * (1 + 1e-9)
{% endmacro %}

{#- A row if what a send list sends is expected to cost more than the budget. -#}
{% macro overspend(list, options, study) %}
    select sum(options.weight * options.cost) as cost
    from {{ list }} as list
    inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on list.send_arm = arms.arm
    inner join {{ options }} as options on list.unit_id = options.unit_id and arms.arm_id = options.arm_id
    where {{ 'true' if study.money.budget is number else 'false' }}
    having sum(options.weight * options.cost) > {{ uplift.number(study.money.budget) }} * (1 + 1e-9)
{% endmacro %}

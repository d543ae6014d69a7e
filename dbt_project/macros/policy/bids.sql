{#- CTEs that end with `bids`: the units of `offers`, with their draws and, for each arm that the recommended
    policy would give their decision, bid_# and price_#. The highest bid wins; under a budget, the highest
    for its price. `salt` is SQL for the text that the draws start from, and `harm_price` is a table of that
    one value. `policy` replaces the stored table. -#}
{% macro bids(offers, study, salt, harm_price, policy=none) %}
    {%- set arms, stored = uplift.arm_ids(), ref('uplift', 'int_uplift__recommendation') -%}
    {%- set explore = study.audience.explore_share -%}
    {#- A decision is a unit, or a cluster that was assigned whole. -#}
    {%- set total = 'sum(%s) over (partition by draw_key)' if study.cluster else '(%s)' -%}
    recommended as (
        select arm_id as policy_arm, policy as policy_name, clusters_are_whole, {{ salt }} as salt
            {{- ', harm_price' if study.guardrails }}
        from {{ policy or stored }}
        {{ 'cross join ' ~ harm_price if study.guardrails }}
    ),

    keyed as (
        select
            units.*,
            recommended.*,
            {{ uplift.mixing_draw() ~ ' as mix,' if study.guardrails }}
            -- The one arm that the policy would give the unit, unless the model chooses.
            case policy_name when 'targeted' then null when 'rules' then rule_arm else policy_arm end as fixed_arm,
            salt || coalesce(':cluster:' || case when clusters_are_whole then cluster end, ':unit:' || unit_id) as draw_key
        from {{ offers }} as units
        cross join recommended
    ),

    drawn as (
        select
            *,
            {%- if explore %}
            floor({{ uplift.uniform("'explore:' || draw_key") }} / {{ uplift.number(explore) }} * {{ arms | length + 1 }})
            {%- else %} cast(null as int){% endif %} as explored_arm,
            {%- if study.money.is_limited %}
            {{ uplift.uniform("'pick:' || draw_key") }} as pick,
            {%- endif %}
            {%- for arm in arms %}
            {%- set is_wanted = 'is_open_%d and coalesce(fixed_arm, %d) = %d' % (arm, arm, arm) %}
            {{ total % ('case when %s then weight * gain_%d end' % (is_wanted, arm)) }} as total_gain_{{ arm }},
            {{ total % ('case when %s then weight * %s end' % (is_wanted, uplift.burden(study, 'cost_%d' % arm))) }}
                as price_{{ arm }},
            {%- if study.guardrails %}
            {{ total % ('case when %s then weight * %s end' % (is_wanted, uplift.merit('gain_%d' % arm, 'excess_%d' % arm, 'mix'))) }}
                as total_merit_{{ arm }},
            {%- endif %}
            {%- endfor %}
            {{ 'min(row_id) over (partition by draw_key)' if study.cluster else 'row_id' }} as decision_id
        from keyed
    ),

    -- A policy without the model that cannot afford everybody draws lots, as it was valued: all bid their price.
    -- Under a budget that it was not valued with, the model's order is the better guess.
    bids as (
        select
            *
            {%- for arm in arms %},
            case
                when fixed_arm is not null then price_{{ arm }}
                {%- if study.money.is_new_budget %} * (2 + atan(total_gain_{{ arm }} / (price_{{ arm }} + 1e-9) / 100)){% endif %}
                {%- if study.guardrails %}
                when total_gain_{{ arm }} > 0 and total_merit_{{ arm }} > 0 then total_merit_{{ arm }}
                {%- else %}
                when total_gain_{{ arm }} > 0 then total_gain_{{ arm }}
                {%- endif %}
            end as bid_{{ arm }}
            {%- endfor %}
        from drawn
    )
{% endmacro %}


{#- The `bids` as the macro budget_steps takes them. What is spent on exploring comes out of the budget first. -#}
{% macro candidates(study) %}
    {%- set arms = uplift.arm_ids() -%}
    select
        *,
        0 as pool,
        {{ uplift.allowance(study) }} - (
            select coalesce(sum({{ uplift.of_arm('explored_arm', 'case when may_get_# then weight * ' ~ uplift.burden(study, 'cost_#') ~ ' end', arms) }}), 0)
            from bids
        ) as budget
    from (
        select
            decision_id,
            -- Either direction is random; these keep the list that a stored salt stands for.
            case when fixed_arm is null or {{ study.money.is_new_budget or false }} then pick else -pick end as draw,
            {{ uplift.stack('position', {
                'arm_id': arms,
                'gain': uplift.each_arm('bid_#', arms).split(', '),
                'cost': uplift.each_arm('price_#', arms).split(', '),
            }) }}
        from bids
        where row_id = decision_id
    ) as stacked
    where gain is not null
{% endmacro %}

{#- CTEs that end with `offers`: the units of `predictions`, each with every arm's uplift_#, cost_# and gain_#,
    whether the study lets it have the arm (may_get_#), and whether a policy may choose it (is_open_#).

    `predictions` has the columns of upliftdb.deploy.model, `exclusion` and is_outside_#. With `trims`, too small
    a predicted chance of an arm excludes a unit as well. `terms` and `corrections` replace the stored tables. -#}
{% macro offers(predictions, study, trims=false, terms=none, corrections=none) %}
    {%- set arms, main, paid = uplift.arm_ids(), study.money.outcome_id, study.money.incentive_outcome_id -%}
    {%- set stored = [ref('uplift', 'int_uplift__terms'), ref('uplift', 'int_uplift__incentive_corrections')] -%}
    {%- set is_corrected = paid is number and uplift.fetch(stored[1], 'arm_id', 'limit 1') -%}
    {%- set guarded = study.guardrails | map(attribute='outcome_id') | list -%}
    {%- set trims = trims and study.design == 'observational' -%}
    prices as (
        select
            {%- for arm in arms %}
            {%- for column in ['contact_cost', 'incentive', 'value_factor', 'average_uplift'] %}
            max(case when arm_id = {{ arm }} and outcome_id = {{ main }} then {{ column }} end) as {{ column }}_{{ arm }},
            {%- endfor %}
            {%- for at in guarded %}
            max(case when arm_id = {{ arm }} and outcome_id = {{ at }} then average_uplift end) as average_{{ at }}_{{ arm }},
            {%- endfor %}
            max(case when arm_id = {{ arm }} and is_eligible then 1 else 0 end) = 1 as is_supported_{{ arm }},
            {%- endfor %}
            max(case when outcome_id = {{ main }} then goal_sign end) as goal_sign
        from {{ terms or stored[0] }}
    ),

    valued as (
        select
            units.*,
            prices.*
            {%- for arm in arms %},
            -- Where nothing was learned, every unit has the average uplift.
            coalesce(effect_{{ main }}_{{ arm }}, average_uplift_{{ arm }}) as uplift_{{ arm }},
            unit_value * value_factor_{{ arm }} * goal_sign as worth_{{ arm }},
            {%- if paid is number %}
            {{ uplift.paid_outcome('untreated_' ~ paid, 'effect_%d_%d' % (paid, arm), 'treated_%d_%d' % (paid, arm)) }}
                as paid_outcome_{{ arm }},
            {%- endif %}
            {%- for at in guarded %}
            coalesce(effect_{{ at }}_{{ arm }}, average_{{ at }}_{{ arm }}) as guarded_{{ at }}_{{ arm }},
            {%- endfor %}
            exclusion is null and not is_outside_{{ arm }}
            {{- ' and not ' ~ uplift.is_too_unlikely(arm, arms) if trims }} as may_get_{{ arm }}
            {%- endfor %}
        from {{ predictions }} as units
        cross join prices
    ),

    costed as (
        select
            valued.*
            {%- for arm in arms %},
            {% if paid is number -%}
                {{ uplift.expected_cost(
                    'for_%d.correction' % arm if is_corrected else 'null', 'treated_%d_%d' % (paid, arm), '_' ~ arm
                ) }}
            {%- else %}contact_cost_{{ arm }}{% endif %} as cost_{{ arm }}
            {%- endfor %}
        from valued
        {%- for arm in arms if is_corrected %}
        left join (select grade, correction from {{ corrections or stored[1] }} where arm_id = {{ arm }}) as for_{{ arm }}
            on for_{{ arm }}.grade = {{ uplift.grade('_' ~ arm) }}
        {%- endfor %}
    ),

    offers as (
        select
            *,
            {{ uplift.each_arm('worth_# * uplift_# - cost_# as gain_#', arms) }},
            {{ uplift.each_arm(uplift.excess_harm(study, 'guarded_@_#') ~ ' as excess_#', arms) ~ ',' if guarded }}
            {{ uplift.each_arm('may_get_# and is_supported_# as is_open_#', arms) }}
        from costed
    )
{% endmacro %}

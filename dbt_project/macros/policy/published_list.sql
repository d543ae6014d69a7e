{#- A whole send list from `offers`, as it is published. `more` is SQL for further columns, which come before
    the reasons. `shifts` has the days_moved of each date feature, if they were moved. -#}
{% macro published_list(offers, study, salt, harm_price, more='salt', shifts=none) %}
    {%- set arms, main = uplift.arm_ids(), study.money.outcome_id -%}
    with

    {{ uplift.bids(offers, study, salt, harm_price) }},

    {{ uplift.send_list(study) }},

    shown as (
        select
            unit_id, cluster, best_id, send_id, shown_id, status, assignment_probability, expected_profit, expected_cost,
            goal_sign, salt, {{ uplift.each_arm('uplift_#', arms) }},
            {%- for name in study.keep %} k{{ loop.index0 }},{% endfor %}
            -- Those who were chosen come first, and then the others who may be treated, each by their gain.
            case when best_id > 0 then 0 when status in ('ineligible', 'outside_study') then 2 else 1 end as tier,
            {{ uplift.of_arm('shown_id', 'gain_#', arms) }} as gain,
            untreated_{{ main }} as mu_control,
            {{ uplift.of_arm('shown_id', 'uplift_#', arms) }} as uplift
            {%- for at in [1, 2, 3] %},
            {{ uplift.of_arm('best_id', 'reason_#_%d' % at, arms) }} as feature_{{ at }},
            {{ uplift.of_arm('best_id', 'reason_#_%d_value' % at, arms) }} as value_{{ at }}
            {%- endfor %}
        from listed
    ),

    ranked as (
        {{ uplift.numbered('shown', 'tier', 'gain', 'unit_id') }}
    ),

    quadrants as (
        select arm_id as quadrant_arm, margin, typical from {{ ref('uplift', 'int_uplift__terms') }} where outcome_id = {{ main }}
    ),

    names as (
        select feature_id, feature, kind, {{ 'coalesce(days_moved, 0)' if shifts else '0' }} as days_moved
        from {{ ref('uplift', 'int_uplift__features') }}
        {% if shifts %}left join {{ shifts }} using (feature_id){% endif %}
    ),

    levels as (
        select distinct feature_id, cast(code as double) as code, level from {{ ref('uplift', 'int_uplift__spellings') }}
    )

    select
        {{ uplift.run_columns(study) }},
        unit_id,
        cluster,
        {{ uplift.arm_label('best_id') }} as best_arm,
        {{ uplift.arm_label('send_id') }} as send_arm,
        status,
        round(cast(assignment_probability as double), 12) as assignment_probability,
        uplift,
        expected_profit,
        expected_cost,
        {{ uplift.quadrant('uplift') }} as quadrant,
        {{ more }}
        {%- for at in [1, 2, 3] %},
        case
            when name_{{ at }}.kind is null then null
            when value_{{ at }} is null
                then name_{{ at }}.feature || case name_{{ at }}.kind when 'category' then ' is unknown' else ' is missing' end
            else name_{{ at }}.feature || ' = ' || case name_{{ at }}.kind
                when 'category' then level_{{ at }}.level
                when 'date' then cast(cast({{ uplift.from_days('(value_%d + name_%d.days_moved)' % (at, at)) }} as date) as string)
                -- Each engine has its own way to write a tiny number.
                else case
                    when value_{{ at }} != 0 and abs(value_{{ at }}) < 0.001 then printf('%.3e', value_{{ at }})
                    else {{ uplift.as_text('value_' ~ at, 'number') }}
                end
            end
        end as reason_{{ at }}
        {%- endfor %},
        case when tier < 2 then place end as rank
        {%- for name in study.keep %},
        k{{ loop.index0 }} as {{ uplift.quote(study.list_names[name]) }}
        {%- endfor %}
    from ranked
    left join quadrants on shown_id = quadrant_arm
    {%- for at in [1, 2, 3] %}
    left join names as name_{{ at }} on feature_{{ at }} = name_{{ at }}.feature_id
    left join levels as level_{{ at }} on feature_{{ at }} = level_{{ at }}.feature_id and value_{{ at }} = level_{{ at }}.code
    {%- endfor %}
{% endmacro %}


{#- The study's own list is the same for the same data; another campaign's data gives another draw. -#}
{% macro audience_salt(study) -%}
    coalesce({{ uplift.literal(study.audience.salt) }}, left(md5(fingerprint || {{ uplift.literal(study.name ~ ':' ~ study.seed) }}), 12))
{%- endmacro %}

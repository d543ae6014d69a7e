{#- The row_id of each row of `units` that is in a gap, with the arm_id that its group lacks (NULL for the
    control). `gaps` lists tables that are laid out as int_uplift__gaps is. -#}
{% macro in_gaps(units, gaps) %}
    {%- set by_arm, terms, categories = {}, [], {} -%}
    {%- for relation in gaps -%}
        {%- for row in uplift.fetch(
            relation,
            'gap_id, arm_id, feature_id, level_key, is_inside, cast(low as string) as low, cast(high as string) as high, '
            ~ 'cast(coefficient as string) as coefficient, cast(centre as string) as centre'
        ) -%}
            {%- if row.gap_id is none -%}
                {%- do terms.append(row) -%}
            {%- else -%}
                {%- do by_arm.setdefault(row.arm_id, {}).setdefault(relation ~ row.gap_id, []).append(row) -%}
                {%- do categories.update({row.feature_id: true}) if row.level_key is not none -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
    with

    described as (
        select
            *,
            {%- for feature_id in categories %}
            {{ uplift.label_key('f' ~ feature_id) }} as level_key{{ feature_id }},
            {%- endfor %}
            floor(0e0
                {%- for term in terms %}
                + coalesce({{ uplift.number(term.coefficient) }} * (f{{ term.feature_id }} - {{ uplift.number(term.centre) }}), 0)
                {%- endfor -%}
            ) as linear_score
        from {{ units }}
    )

    select row_id, cast(null as int) as arm_id from described where false
    {%- for arm_id, own_gaps in by_arm.items() %}

    union all

    select row_id, cast({{ uplift.literal(arm_id) }} as int)
    from described
    where case
        {%- for conditions in own_gaps.values() %}
        when {% for row in conditions %}{{ uplift.meets(row) }}{{ ' and ' if not loop.last }}{% endfor %} then true
        {%- endfor %}
    end
    {%- endfor %}
{% endmacro %}


{#- The rows of `units` that may not be treated: those that are not eligible, those that `chances`
    gives too small a chance of an arm, and those listed in `in_gaps`. It ends a list of CTEs. -#}
{% macro exclusions(units, chances, in_gaps) %}
    reasons as (
        select row_id, cast(null as int) as arm_id, 'ineligible' as exclusion from {{ units }} where not is_eligible

        union all

        select row_id, case when not lacks_controls then arm_id end, 'outside_study'
        from ({{ uplift.with_trimming(chances) }}) as trimmed
        where lacks_treated or lacks_controls

        union all

        select row_id, arm_id, 'outside_study' from {{ in_gaps }}
    )

    -- A reason that holds for every arm replaces those for single arms, and 'ineligible' sorts first.
    select distinct
        row_id,
        case when not bool_or(arm_id is null) over (partition by row_id) then arm_id end as arm_id,
        min(exclusion) over (partition by row_id) as exclusion
    from reasons
{% endmacro %}


{#- One row of int_uplift__gaps as SQL. -#}
{% macro meets(row) -%}
    {%- set value = 'linear_score' if row.feature_id is none else 'f' ~ row.feature_id -%}
    {{ 'not ' if not row.is_inside }}({{ value }} is not null
    {%- if row.low is not none %} and {{ value }} > {{ uplift.number(row.low) }}{% endif -%}
    {%- if row.high is not none %} and {{ value }} < {{ uplift.number(row.high) }}{% endif -%}
    {%- if row.level_key is not none %} and level_key{{ row.feature_id }} = {{ uplift.literal(row.level_key) }}{% endif -%}
    )
{%- endmacro %}

{#- The rule that keeps kinds of unit that the study never held off a list of new rows. -#}

{#- The rows of int_uplift__ranges; a model from 0.1.0 has none. A new week or campaign is a new stratum,
    not a new kind of customer, and a window on all of a log's history grows as time passes. -#}
{% macro stored_ranges(study) %}
    {%- set ranges = [] -%}
    {%- for row in uplift.fetch(
        ref('uplift', 'int_uplift__ranges'),
        'feature_id, n, has_missing, has_one_level, '
        ~ uplift.as_strings(['lowest', 'highest', 'near_low', 'near_high', 'far_low', 'far_high']),
        'order by feature_id'
    ) if study.features[row.feature_id | int] not in study.treatment.strata + (study.growing or []) -%}
        {%- do ranges.append(row) -%}
    {%- endfor -%}
    {{ return(ranges) }}
{% endmacro %}


{#- A kind is common from 2% of the rows, and from more where a small study could miss that many. -#}
{% macro is_common(count, n_rows, range) -%}
    {{ count }} >= greatest(5, {{ n_rows }} * {{ uplift.number([0.02, 10 / range.n] | max) }})
{%- endmacro %}


{#- One row for the eligible `units`: each feature's low_ and high_ limit, and whether it bars_gaps_. A rare
    value may go far beyond the study's range. Where many go a little beyond, the range itself is the limit. -#}
{% macro limits(units, ranges, with_summary=false) %}
    select
        count(*) as n_eligible
        {%- for range in ranges %}
        {%- set at = range.feature_id %}
        {%- set passed = [] %}
        {%- for side, edge, beyond in [('low', range.lowest, '<'), ('high', range.highest, '>')] if range['near_' ~ side] %}
        {%- set limit -%}
        case
            when {{ uplift.is_common(
                'count(case when f%d %s %s then 1 end)' % (at, beyond, uplift.number(range['near_' ~ side])), 'count(*)', range
            ) }} then {{ uplift.number(edge) }}
            else {{ uplift.number(range['far_' ~ side]) }}
        end
        {%- endset %},
        {{ limit }} as {{ side }}_{{ at }}
        {%- do passed.append('%s(f%d) %s %s' % ('min' if side == 'low' else 'max', at, beyond, limit)) %}
        {%- endfor %}
        {%- if not range.has_missing %}
        {%- do passed.append(uplift.is_common('count(*) - count(f%d)' % at, 'count(*)', range)) %},
        {{ passed | last }} as bars_gaps_{{ at }}
        {%- endif %}
        {%- if with_summary %},
        coalesce({{ passed | join(' or ') or 'false' }}, false) as is_passed_{{ at }}
        {%- endif %}
        {%- endfor %}
    from {{ units }}
    where is_eligible
{% endmacro %}


{#- Whether a level that the study never had is a new kind. It has `count` of `n_rows` eligible rows. -#}
{% macro is_new_level(count, n_rows, ranges) -%}
    {{ count }} > 0 and case
        {%- for range in ranges if not range.near_low %}
        when feature_id = {{ range.feature_id }} then {{ 'true' if range.has_one_level else uplift.is_common(count, n_rows, range) }}
        {%- else %}
        when false then false
        {%- endfor %}
        else false
    end
{%- endmacro %}


{#- The columns `exclusion` and is_outside_#, for encoded new rows that are joined to their `limits`. -#}
{% macro new_exclusions(ranges, is_unreadable='false') -%}
    {%- set gaps = uplift.stored_gaps() -%}
    {%- set categories = uplift.fetch(ref('uplift', 'int_uplift__features'), 'feature_id', "where kind = 'category'") -%}
    case
        when not is_eligible then 'ineligible'
        when {{ is_unreadable }} or {{ uplift.in_gap(gaps, none) }}
            {%- for range in ranges %}
            {%- set at = range.feature_id %}
            {%- if range.near_low %} or f{{ at }} < low_{{ at }} or f{{ at }} > high_{{ at }}{% endif %}
            {%- if not range.has_missing %} or (f{{ at }} is null and bars_gaps_{{ at }}){% endif %}
            {%- if loop.index % 20 == 0 %} then 'outside_study'
        when false{% endif %}
            {%- endfor %} then 'outside_study'
        {%- for category in categories %}
        when is_new_kind{{ category.feature_id }} then 'outside_study'
        {%- endfor %}
        {%- for row in uplift.fetch(ref('uplift', 'int_uplift__strata'), 'distinct stratum', 'where lacks_an_arm') %}
        {% if loop.first %}when stratum in ({% endif %}{{ uplift.literal(row.stratum) }}{{ ") then 'outside_study'" if loop.last else ',' }}
        {%- endfor %}
    end as exclusion
    {%- for arm in uplift.arm_ids() %},
    {{ uplift.in_gap(gaps, arm) }} as is_outside_{{ arm }}
    {%- endfor %}
{%- endmacro %}

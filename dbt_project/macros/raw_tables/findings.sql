{#- What the joins and logs hold that `stops` a run, and what is only worth counting: check_name, subject, message. -#}
{% macro side_findings(sides, profile, clocks, joined, study) %}
    {%- set logs = uplift.sides(sides, 'events') -%}
    {%- set labels = [[-1, 'the assignments']] -%}
    {%- for log in logs %}{% do labels.append([log.side_id, log.label]) %}{% endfor -%}
    with

    clocks as (
        select * from {{ clocks }} inner join ({{ uplift.constants({'side_id': 'int', 'label': 'string'}, labels) }}) as labels using (side_id)
    )

    select 'readable' as check_name, label as subject, true as stops, 'In ' || label || ': ' || problem as message
    from {{ profile }}
    where problem is not null

    union all

    select 'readable', label, true, printf('In %s, %s. Correct it, or add it to null_values. Rows with such a value: %,d.', label, stray, n_stray)
    from clocks
    where n_stray > 0

    union all

    select 'time_zone', 'time_zone', true, printf(
        'The times in %s state a zone, and those in %s do not. Name the zone of the latter, as in time_zone: Europe/Berlin.',
        min(label) filter (where has_zoned), min(label) filter (where has_plain)
    )
    from clocks
    having bool_or(has_zoned) and bool_or(has_plain) and {{ 'false' if study.time_zone or study.as_of and not study.evaluation else 'true' }}
    {%- for side in uplift.sides(sides, 'join') %}
    {%- set label, matches = uplift.literal(side.label), '_uplift_matches_' ~ side.side_id %}

    union all

    select 'join', {{ label }}, true, printf(
        {{ uplift.literal("%s has several rows for the unit '%s', so joining it would count that unit more than once. Remove the "
            ~ 'duplicates, or use the table under events.') }},
        {{ label }}, cast(min(unit) as string)
    )
    from (
        select _uplift_key_{{ side.side_id }} as unit from {{ joined }} where {{ matches }} > 1
    ) as repeated
    having count(*) > 0

    union all

    select
        'join', {{ label }}, sum(sign({{ matches }})) < {{ 1 if side.is_sparse else 'count(*) / 2' }},
        printf('%s has a row for %,d of the %,d units.', {{ label }}, cast(sum(sign({{ matches }})) as bigint), count(*))
        || case
            when sum(sign({{ matches }})) < {{ 1 if side.is_sparse else 'count(*) / 2' }} then ' Check that both files write their ids alike.'
            when min({{ matches }}) = 0 then ' Its columns are blank for the rest.'
            else ''
        end
    from {{ joined }}
    having count(*) > 0
    {%- endfor %}
    {%- for log in logs %}

    union all

    select
        'events', label, n_known = 0 and n > 0 and n_units >= 100 and {{ 'true' if log.has_features or not study.as_of else 'false' }},
        printf('%s has %,d events, up to %s.', label, n, coalesce(cast(cast({{ uplift.from_days('last_day') }} as date) as string), 'no date'))
        || case
            when n_known = 0 then ' None is of these units. Check that both files write their ids alike.'
            when n_known < n then printf(' %,d are of other units, and are passed over.', n - n_known)
            else ''
        end
        || case when n_undated > 0 then printf(' %,d have no time, and are passed over.', n_undated) else '' end
        || case
            when n_same_day > 0 and (is_days or (select bool_or(is_days) from clocks where side_id < 0))
                then printf(' %,d are on the day of assignment, where a date cannot tell which came first. They count as after it.', n_same_day)
            else ''
        end
    from clocks
    cross join (
        select cast(sum(n_events) as bigint) as n_known, cast(sum(same_day) as bigint) as n_same_day, count(*) as n_units
        from (
            select max(_uplift_matches_{{ log.side_id }}) as n_events, sum(_uplift_same_day_{{ log.side_id }}) as same_day
            from {{ joined }}
            group by _uplift_key_{{ log.side_id }}
        ) as by_unit
    ) as matched
    where side_id = {{ log.side_id }}
    {%- if log.has_features and study.as_of and not study.evaluation and not study.score.as_of and not log.complete_through %}

    union all

    select 'events', label, true, printf(
        '%s ends on %s, so every customer would seem to have been idle since. Bring it up to date, or give that day with --as-of.',
        label, cast(cast({{ uplift.from_days('last_day') }} as date) as string)
    )
    from clocks
    where side_id = {{ log.side_id }} and n >= 100 and last_day + 14 < {{ uplift.to_days('cast(' ~ uplift.literal(study.as_of) ~ ' as timestamp)') }}
    {%- endif %}
    {%- endfor %}
{% endmacro %}


{#- Those findings, as a subquery; none for a study of one table. -#}
{% macro found_in_sides(relation, study) -%}
    {%- if study.has_sides -%}
        {{ relation }}
    {%- else -%}
        ({{ uplift.constants({'check_name': 'string', 'subject': 'string', 'stops': 'boolean', 'message': 'string'}, []) }}) as no_findings
    {%- endif -%}
{%- endmacro %}

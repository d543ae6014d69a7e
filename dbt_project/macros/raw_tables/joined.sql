{#- The assignments with the columns of the joined tables and the event logs, as one raw table.

    `_uplift_assigned` is each unit's time, or in scoring the study's `as_of`. `_uplift_is_open` says that a
    window after it runs past the end of its log. The other columns that start so are for the findings. -#}
{% macro joined_rows(main, sides, profile, clocks, study) %}
    {%- set main = uplift.assignments(main, sides, study, profile) -%}
    {%- set joins, logs = uplift.sides(sides, 'join'), uplift.sides(sides, 'events', profile) -%}
    {%- set clock_of, keys, is_open = {}, {}, [] -%}
    {%- for row in uplift.fetch(clocks) %}{% do clock_of.update({row.side_id | int: row}) %}{% endfor -%}
    {%- for side in joins + logs %}{% do keys.update({side.side_id: uplift.match_keys(main, side)}) %}{% endfor -%}
    with

    units as (
        select
            *,
            {%- for side_id, key in keys.items() %}
            {{ key[0] }} as _uplift_key_{{ side_id }},
            {%- endfor %}
            {%- if main.round %}
            coalesce(_uplift_round, 'first') as {{ uplift.quote(main.round) }},
            {%- endif %}
            {%- if main.at %}
            {{ uplift.moment(main, study) }}
            {%- else %}
            {{ uplift.microseconds('cast(' ~ uplift.literal(study.as_of) ~ ' as timestamp)') }}
            {%- endif %} as _uplift_assigned
        from {{ main.rows }}
    )
    {%- for log in logs %},

    log_{{ log.side_id }} as (
        {{ uplift.event_columns(log, keys[log.side_id][1], clock_of.get(log.side_id, {}).is_days, study) }}
    )
    {%- endfor %}

    select
        units.*,
        {%- for side in joins %}
        {%- for name in side.columns %}
        join_{{ side.side_id }}.{{ uplift.quote(name) }},
        {%- endfor %}
        coalesce(join_{{ side.side_id }}._uplift_copies, 0) as _uplift_matches_{{ side.side_id }},
        {%- endfor %}
        {%- for log in logs %}
        {%- for each in log.aggregates %}
        {%- set value = 'log_%d.a%d' % (log.side_id, loop.index0) %}
        {{ 'coalesce(%s, 0)' % value if each.kind in ['sum', 'count', 'distinct', 'any'] else value }} as {{ uplift.quote(each.name) }},
        {%- if each.window == 'after' %}
            {%- set clock = clock_of.get(log.side_id, {}) %}
            {%- set last_day = uplift.to_days('cast(' ~ uplift.literal(log.complete_through) ~ ' as timestamp)')
                if log.complete_through else clock.last_day or -100000 %}
            {%- set start = uplift.start_of_day('_uplift_assigned') if clock.is_days else '_uplift_assigned' %}
            {%- do is_open.append('%s / 864e8 + %s > %s + 1 + 1e-9' % (start, each.days, last_day)) %}
        {%- endif %}
        {%- endfor %}
        coalesce(log_{{ log.side_id }}.n_events, 0) as _uplift_matches_{{ log.side_id }},
        coalesce(log_{{ log.side_id }}.n_same_day, 0) as _uplift_same_day_{{ log.side_id }},
        {%- endfor %}
        {{ is_open | unique | join(' or ') or 'false' }} as _uplift_is_open
    from units
    {%- for side in joins %}
    -- One row a unit. If there were more, the findings stop the run.
    left join (
        select
            {{ keys[side.side_id][1] }} as _uplift_key,
            {%- for name in side.columns %}
            any_value({{ uplift.quote(name) }}) as {{ uplift.quote(name) }},
            {%- endfor %}
            count(*) as _uplift_copies
        from {{ side.rows }}
        group by 1
    ) as join_{{ side.side_id }}
        on units._uplift_key_{{ side.side_id }} = join_{{ side.side_id }}._uplift_key
    {%- endfor %}
    {%- for log in logs %}
    left join log_{{ log.side_id }} on units._uplift_row = log_{{ log.side_id }}.unit_row
    {%- endfor %}
{% endmacro %}


{#- One log's aggregates, a0, a1 and so on, for each row of `units` that has events.

    An event with only a date may have come before or after an assignment on that day. It counts as after,
    so that nothing which the treatment caused can reach a feature. -#}
{% macro event_columns(log, key, is_days, study) %}
    {%- set is_day = 'true' if is_days else "instr(%s, ':') = 0" % uplift.quote(log.at) if log.kinds[log.at | lower] == 'text' else 'false' -%}
    with

    typed as (
        select
            {{ key }} as _uplift_key,
            {{ uplift.moment(log, study) }} as _uplift_at,
            {{ is_day }} as _uplift_is_day
            {%- for name, kind in log.kinds.items() if not name.startswith('_uplift_') %},
            {%- set stored = 'date' if kind == 'instant' else kind %}
            {%- set column = uplift.quote(name) %}
            {{ uplift.typed(column, stored, uplift.as_text(column, stored), log.read_as.get(name), log) }} as {{ column }}
            {%- endfor %}
        from {{ log.rows }}
    ),

    events as (
        select
            _uplift_key,
            _uplift_at,
            _uplift_is_day
            {%- for each in log.aggregates %}
            {%- if each.column %},
            {{ uplift.quote(each.column) if each.kind == 'distinct' else 'cast(%s as double)' % uplift.quote(each.column) }} as value_{{ loop.index0 }}
            {%- endif %}
            {%- if each.where %}, cast((
                {{ uplift.users_sql(each.where) }}
            ) as boolean) as counts_{{ loop.index0 }}
            {%- endif %}
            {%- endfor %}
        from typed
    ),

    -- `since` is below 0 before the assignment.
    paired as (
        select
            units._uplift_row as unit_row,
            events.*,
            _uplift_at - case when _uplift_is_day then {{ uplift.start_of_day('_uplift_assigned') }} else _uplift_assigned end as since,
            _uplift_is_day != (_uplift_assigned % {{ uplift.one_day() }} = 0) as is_vague
        from events
        inner join units on events._uplift_key = units._uplift_key_{{ log.side_id }}
    )

    select
        unit_row,
        {%- for each in log.aggregates %}
        {%- set span = 'cast(%d as bigint)' % ((each.days or 0) * 86400000000) | round %}
        {%- set inside -%}
            {{ 'since >= 0 and since < ' ~ span if each.window == 'after' else 'since < 0' ~ (' and since >= -' ~ span if each.days else '') }}
            {{- ' and counts_%d' % loop.index0 if each.where }}
        {%- endset %}
        {%- set value = 'case when %s then %s end' % (inside, 'value_%d' % loop.index0 if each.column else 'since') %}
        {% if each.kind == 'days_since' %}-{{ 'max' if each.days_since == 'last' else 'min' }}({{ value }}) / 864e8
        {%- elif each.kind == 'any' %}max(case when {{ inside }} then 1 end)
        {%- elif each.kind == 'distinct' %}count(distinct {{ value }})
        {%- else %}{{ 'avg' if each.kind == 'mean' else each.kind }}({{ value }})
        {%- endif %} as a{{ loop.index0 }},
        {%- endfor %}
        count(case when is_vague and since >= 0 and since < {{ uplift.one_day() }} then 1 end) as n_same_day,
        count(*) as n_events
    from paired
    group by unit_row
{% endmacro %}


{#- The raw table that is typed: the main source itself, unless the study has others. -#}
{% macro raw_rows(prefix, study) %}
    {%- set alone, together = ref('uplift', prefix ~ 'source'), ref('uplift', prefix ~ 'joined') -%}
    {{ return(together if study.has_sides else alone) }}
{% endmacro %}

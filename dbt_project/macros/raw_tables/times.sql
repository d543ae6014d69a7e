{#- Times are compared as microseconds on one clock: that of the study's time_zone, else UTC. A time that
    states no zone is taken to be on that clock already. -#}
{% macro one_day() %}{{ return('cast(86400000000 as bigint)') }}{% endmacro %}


{% macro start_of_day(moment) -%}
    (cast(floor({{ moment }} / 864e8) as bigint) * {{ uplift.one_day() }})
{%- endmacro %}


{% macro states_zone(side) -%}
    {%- set kind, text = side.kinds[side.at | lower], 'trim(' ~ uplift.quote(side.at) ~ ')' -%}
    {%- if kind == 'text' -%}
        case
            when length({{ text }}) <= 10 or (length({{ text }}) = 19 and substr({{ text }}, 17, 1) = ':') then false
            else {{ uplift.matches(text, '(?i):\\d\\d(?:\\.\\d+)? ?(?:z|utc|gmt|[-+]\\d\\d(?::?\\d\\d)?)$') }}
        end
    {%- else -%}
        {{ 'true' if kind == 'instant' else 'false' }}
    {%- endif -%}
{%- endmacro %}


{#- The time in the column `at` of a side; NULL if it cannot be read. -#}
{% macro moment(side, study) -%}
    {%- set column, kind = uplift.quote(side.at), side.kinds[side.at | lower] -%}
    {%- set text = 'trim(' ~ column ~ ')' -%}
    {%- if kind == 'instant' -%}
        {{ uplift.on_clock(column, study.time_zone) }}
    {%- elif kind == 'date' -%}
        {{ uplift.microseconds('cast(' ~ column ~ ' as timestamp)') }}
    {%- elif kind == 'text' -%}
        case
            when {{ uplift.states_zone(side) }} then {{ uplift.on_clock(text, study.time_zone, is_text=true) }}
            else {{ uplift.microseconds('coalesce(case when %s like %s then try_cast(%s as timestamp) end, %s)' % (
                text, "'____-__-__%'", text,
                uplift.date_value(text, ['ymd', 'day_name', 'name_day', side.read_as[side.at | lower].date_order or 'dmy']),
            )) }}
        end
    {%- else -%}
        cast(null as bigint)
    {%- endif -%}
{%- endmacro %}


{#- A row for the assignments and each log: how its times are written, where they end, and what cannot be read. -#}
{% macro clocks(main, sides, profile, study) %}
    {%- set timed = ([uplift.assignments(main, sides, study, profile)] + uplift.sides(sides, 'events', profile)) | selectattr('at') | list -%}
    with

    times as (
        select
            0 as side_id, cast(null as bigint) as moment, false as has_zone, true as is_own,
            cast(null as string) as stray, cast(null as bigint) as line
        where false
        {%- for side in timed %}
        {%- set at = uplift.as_text(uplift.quote(side.at), 'text') %}

        union all

        select
            {{ side.side_id }},
            _uplift_moment,
            {{ uplift.states_zone(side) }},
            -- A send list's times are on the study's clock.
            {{ '_uplift_round is null' if side.round else 'false' if side.side_id < 0 and (study.evaluation or {}).aliases else 'true' }},
            case
                when _uplift_moment is null and not {{ uplift.is_missing(at, side) }}
                    then {{ uplift.literal("column '" ~ side.at ~ "' holds '") }} || left({{ at }}, 60) || {{ uplift.literal("', which is not a time") }}
                {%- for name, reading in side.read_as.items() if name != side.at | lower and reading.kind != 'text' == side.kinds[name] %}
                {%- set text = uplift.as_text(uplift.quote(name), 'text') %}
                when ({{ uplift.typed(uplift.quote(name), 'text', text, reading, side) }}) is null and not {{ uplift.is_missing(text, side) }}
                    then {{ uplift.literal("column '" ~ name ~ "' holds '") }} || left({{ text }}, 60) || {{ uplift.literal("', which is not a " ~ reading.kind) }}
                {%- endfor %}
            end,
            _uplift_line
        from (select *, {{ uplift.moment(side, study) }} as _uplift_moment from {{ side.rows }}) as timed
        {%- endfor %}
    ),

    days as (
        select
            side_id,
            floor(moment / 864e8) as day,
            count(*) as n,
            count(*) filter (where moment % {{ uplift.one_day() }} != 0) as n_with_time,
            count(*) filter (where has_zone and is_own) as n_zoned,
            count(*) filter (where not has_zone and is_own) as n_plain,
            count(stray) as n_stray,
            min(case when stray is not null then coalesce(printf('in row %d, ', nullif(line, 0)), '') || stray end) as stray
        from times
        group by 1, 2
    ),

    shares as (
        select *, sum(n) over (partition by side_id, day is null order by day) / sum(n) over (partition by side_id, day is null) as share
        from days
    ),

    spans as (
        select
            side_id,
            min(day) filter (where share >= 0.01) as early,
            min(day) filter (where share >= 0.5) as typical_day,
            min(day) filter (where share >= 0.99) as late
        from shares
        group by side_id
    )

    select
        side_id,
        cast(sum(n) as bigint) as n,
        cast(coalesce(sum(n) filter (where day is null), 0) as bigint) as n_undated,
        sum(n_with_time) = 0 as is_days,
        coalesce(sum(n_zoned) filter (where day is not null), 0) > 0 as has_zoned,
        coalesce(sum(n_plain) filter (where day is not null), 0) > 0 as has_plain,
        cast(sum(n_stray) as bigint) as n_stray,
        min(stray) as stray,
        cast(min(typical_day) as double) as typical_day,
        -- A stray date far in the future does not make the log reach that far.
        cast(max(day) filter (where day <= late + greatest(30, (late - early) / 4)) as int) as last_day
    from days
    inner join spans using (side_id)
    group by side_id
{% endmacro %}

{#- Each spelling of a date: its pattern, and the groups that hold the year, month and day. -#}
{% macro date_spellings() %}
    {%- set time = '(?:[ t]+\\d{1,2}:\\d{2}.*)?$' -%}
    {%- set name = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?' -%}
    {%- set short = '^(\\d{1,2})[-/.](\\d{1,2})[-/.](\\d{4}|\\d{2})' ~ time -%}
    {{ return({
        'ymd': ['^(\\d{4})[-/.年](\\d{1,2})[-/.月](\\d{1,2})日?' ~ time, 1, 2, 3],
        'day_name': ['^(\\d{1,2})[- ]' ~ name ~ '[- ,]+(\\d{4}|\\d{2})' ~ time, 3, 2, 1],
        'name_day': ['^' ~ name ~ ' (\\d{1,2}),? (\\d{4})' ~ time, 3, 1, 2],
        'dmy': [short, 3, 2, 1],
        'mdy': [short, 3, 1, 2],
    }) }}
{% endmacro %}


{#- The date that `text` spells in the first of `spellings` that fits. A time zone is ignored. -#}
{% macro date_value(text, spellings) -%}
    {%- set text = 'lower(' ~ text ~ ')' -%}
    {%- set clock = '(\\d{1,2}):(\\d{2})(?::(\\d{2})(?:[.,](\\d{1,6}))?)?' -%}
    {%- set hour = 'try_cast(' ~ uplift.extract_group(text, clock) ~ ' as int)' -%}
    try_cast(case
        {%- for spelling in spellings %}
        {%- set pattern, year, month, day = uplift.date_spellings()[spelling] %}
        {%- set year = uplift.extract_group(text, pattern, year) %}
        {%- set month = uplift.extract_group(text, pattern, month) %}
        when {{ uplift.matches(text, pattern) }}
            -- As in spreadsheets, a two-digit year is from 1930 to 2029.
            then case when length({{ year }}) = 4 then '' when {{ year }} < '30' then '20' else '19' end
            || {{ year }} || '-' || {% if 'name' in spelling -%}
                cast(cast((instr('janfebmaraprmayjunjulaugsepoctnovdec', {{ month }}) + 2) / 3 as int) as string)
            {%- else %}{{ month }}{% endif %} || '-' || {{ uplift.extract_group(text, pattern, day) }}
        {%- endfor %}
    end || printf(
        ' %02d:%02d:%02d.%s0',
        coalesce(case
            when {{ text }} like '%pm' then {{ hour }} % 12 + 12
            when {{ text }} like '%am' then {{ hour }} % 12
            else {{ hour }}
        end, 0),
        coalesce(try_cast({{ uplift.extract_group(text, clock, 2) }} as int), 0),
        coalesce(try_cast({{ uplift.extract_group(text, clock, 3) }} as int), 0),
        coalesce({{ uplift.extract_group(text, clock, 4) }}, '')
    ) as timestamp)
{%- endmacro %}

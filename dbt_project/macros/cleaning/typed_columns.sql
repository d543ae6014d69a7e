{#- The source under the user's column names, typed by `profile` and restored by `codes`, with `derive`,
    `where` and `audience.eligible` worked out. Each source column's text stays beside it as _uplift_text_<name>.
    Writing numbers out is slow, so _uplift_odd_<name> has the text of only those that are not finite. -#}
{% macro typed_columns(source, profile, codes, study) %}
    {%- set readings, repairs = {}, {} -%}
    {%- for row in uplift.fetch(codes) %}{% do repairs.update({row.column_name: row}) %}{% endfor -%}
    {%- for row in uplift.fetch(profile) %}{% do readings.update({row.column_name: row}) %}{% endfor -%}
    {%- set kinds = uplift.column_kinds(source, keep_case=true) -%}
    {%- set names = [] -%}
    {%- for name in kinds if not name.startswith('_uplift_') %}{% do names.append(name) %}{% endfor -%}
    with

    texts as (
        select
            *
            {%- for name in names %},
            {{ uplift.restored(uplift.as_text(uplift.quote(name), kinds[name]), repairs.get(name | lower)) }}
                as {{ uplift.quote('_uplift_text_' ~ name | lower) }}
            {%- endfor %}
        from {{ source }}
    ),

    step_0 as (
        select
            {%- for name in names %}
            {%- set text = uplift.quote('_uplift_text_' ~ name | lower) %}
            {{ uplift.typed(uplift.quote(name), kinds[name], text, readings.get(name), study) }}
                as {{ uplift.quote(name) }},
            {{ text }},
            {%- if kinds[name] in ('whole', 'number') and readings.get(name, {}).kind in ('whole', 'number') %}
            case when not abs(cast({{ uplift.quote(name) }} as double)) < 1e300 then {{ uplift.as_text(uplift.quote(name), kinds[name]) }} end
                as {{ uplift.quote('_uplift_odd_' ~ name | lower) }},
            {%- endif %}
            {%- endfor %}
            {%- for name in ['_uplift_assigned', '_uplift_is_open', '_uplift_round'] if name in kinds %}
            {{ name }},
            {%- endfor %}
            _uplift_row,
            _uplift_line
        from texts
    )
    {%- for name, sql in study.derive.items() %},

    step_{{ loop.index }} as (
        select *, (
            {{ uplift.users_sql(sql) }}
        ) as {{ uplift.quote(name) }}
        from step_{{ loop.index0 }}
    )
    {%- endfor %}

    select *, cast((
        {{ uplift.users_sql(study.where or 'true') }}
    ) as boolean) as _uplift_selected, cast((
        {{ uplift.users_sql(study.audience.eligible or 'true') }}
    ) as boolean) as _uplift_eligible
    from step_{{ study.derive | length }}
{% endmacro %}


{% macro as_text(column, kind) -%}
    {%- if kind == 'number' -%}
        case
            when isnan(cast({{ column }} as double)) then null
            when abs({{ column }}) < 1e18 and {{ column }} = floor({{ column }})
                then cast(cast({{ column }} as bigint) as string)
            else cast({{ column }} as string)
        end
    {%- else -%}
        trim(cast({{ column }} as string))
    {%- endif -%}
{%- endmacro %}


{% macro finite(column) -%}
    case when abs(cast({{ column }} as double)) < 1e300 then cast({{ column }} as double) end
{%- endmacro %}


{% macro typed(column, stored_kind, text, reading, study) -%}
    {%- set kind = reading.kind if reading else stored_kind -%}
    {%- set value -%}
        {%- if kind == 'text' -%}
            {{ uplift.unless_missing(text, study, 'label') }}
        {%- elif kind == stored_kind == 'date' -%}
            cast({{ column }} as timestamp)
        {%- elif kind == stored_kind != 'number' -%}
            {{ column }}
        {%- elif kind in ('whole', 'number') and stored_kind in ('whole', 'number', 'truth') -%}
            {{ uplift.finite(column) }}
        {%- elif kind == 'truth' -%}
            {{ uplift.truth_value(text) }}
        {%- elif kind == 'date' and reading.is_serial -%}
            {#- Spreadsheets count days from the end of 1899. -#}
            {%- set days = uplift.number_value(text, reading.decimal_mark or '.', reading.is_plain) -%}
            case when {{ days }} between 1 and 2958465 then {{ uplift.from_days('round((' ~ days ~ ' - 25569) * 86400) / 86400') }} end
        {%- elif kind == 'date' -%}
            {{ uplift.date_value(text, ['ymd', 'day_name', 'name_day', reading.date_order or 'dmy']) }}
        {%- elif reading.is_yes_or_no -%}
            cast({{ uplift.truth_value(text) }} as int)
        {%- elif kind == 'whole' -%}
            cast({{ uplift.plain_number(text) }} as bigint)
        {%- else -%}
            {{ uplift.number_value(text, reading.decimal_mark or '.', reading.is_plain) }}
        {%- endif -%}
    {%- endset -%}
    {%- if study.source.null_values -%}
        case when not {{ uplift.is_missing(text, study, 'label') }} then {{ value }} end
    {%- else -%}
        {{ value }}
    {%- endif -%}
{%- endmacro %}

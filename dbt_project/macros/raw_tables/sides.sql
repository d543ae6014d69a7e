{#- The joined tables, event logs and rounds of a study, as upliftdb.steps.sides lays them out. Each gains its `rows`,
    a subquery; their `kinds`; and the `readings` of its columns, once `profile` exists. -#}
{% macro sides(relation, kind=none, profile=none) %}
    {%- set found = [] -%}
    {%- for row in uplift.fetch(relation, 'layout', 'order by side_id') -%}
        {%- set side = fromjson(row.layout) -%}
        {%- if side.kind == (kind or side.kind) -%}
            {%- do side.update({'rows': '(' ~ side.query ~ ') as side'}) -%}
            {%- do side.update({'kinds': uplift.column_kinds(side.rows, zones=true), 'read_as': uplift.read_as(profile, side.side_id)}) -%}
            {%- do found.append(side) -%}
        {%- endif -%}
    {%- endfor -%}
    {{ return(found) }}
{% endmacro %}


{#- A log is profiled on its first rows, so a later one may have decimals or signs that they lack. -#}
{% macro read_as(profile, side_id) %}
    {%- set found = {} -%}
    {%- for row in (uplift.fetch(profile, rest='where side_id = ' ~ side_id) if profile else []) -%}
        {%- do found.update({row.column_name | lower: {
            'kind': 'number' if row.kind == 'whole' else row.kind, 'is_plain': false, 'is_serial': false,
            'decimal_mark': row.decimal_mark, 'date_order': row.date_order, 'is_yes_or_no': row.is_yes_or_no,
        }}) -%}
    {%- endfor -%}
    {{ return(found) }}
{% endmacro %}


{#- The main source, with any sent lists under it, as a side whose id is -1. In scoring it has no time of its own. -#}
{% macro assignments(main, sides, study, profile=none) %}
    {%- set lists = uplift.sides(sides, 'round') | first -%}
    {%- set rows -%}
        {%- if not lists %}{{ main }}{% else -%}
        {%- set kinds = uplift.column_kinds(main, keep_case=true, zones=true) -%}
        {%- set theirs = uplift.column_kinds(lists.rows, keep_case=true, zones=true) -%}
        {%- set names = [] -%}
        {%- for name in dict(kinds, **theirs) if not name.startswith('_uplift_') and name not in ['salt', 'scored_at'] -%}
            {%- do names.append(name) -%}
        {%- endfor -%}
        (
            {%- for own, other in [(kinds, theirs), (theirs, kinds)] %}
            select
                {%- for name in names %}
                {% if name not in own %}{{ '1' if name == lists.weight else 'null' }}
                {%- elif other.get(name, own[name]) == own[name] %}{{ uplift.quote(name) }}
                {%- else %}{{ uplift.as_text(uplift.quote(name), own[name]) }}{% endif %} as {{ uplift.quote(name) }},
                {%- endfor %}
                {%- if loop.first %}
                cast(null as string) as _uplift_round, _uplift_row, _uplift_line, _uplift_decimal, _uplift_note
            from {{ main }}
            union all
                {%- else %}
                cast(scored_at as string) || ' ' || cast(salt as string),
                (select max(_uplift_row) from {{ main }}) + row_number() over (
                    order by scored_at, salt, {{ uplift.quote(study.unit_id[0]) }}
                ),
                coalesce(_uplift_line, 0), _uplift_decimal, null
            from {{ lists.rows }}
                {%- endif %}
            {%- endfor %}
        ) as assignments
        {%- endif -%}
    {%- endset -%}
    {%- set kinds = uplift.column_kinds(rows if lists else main, zones=true) -%}
    {%- set at = study.assigned_at if (study.assigned_at or '') | lower in kinds and (study.evaluation or not study.as_of) else none -%}
    {{ return({
        'side_id': -1, 'rows': rows if lists else main, 'kinds': kinds, 'at': at, 'round': lists.round if lists,
        'label': 'the assignments', 'source': study.source, 'readings': {at | lower: 'feature'} if at else {},
        'read_as': uplift.read_as(profile, -1),
    }) }}
{% endmacro %}


{#- How to read the times and the other typed columns of the assignments and of each log. -#}
{% macro side_columns(main, sides, study) %}
    {%- for side in [uplift.assignments(main, sides, study)] + uplift.sides(sides, 'events') %}
    {{ 'union all' if not loop.first }}
    select {{ side.side_id }} as side_id, {{ uplift.literal(side.label) }} as label, profile.*
    from (
        {%- set first_rows = '(select * from ' ~ side.rows ~ ' limit 200000) as first_rows' %}
        {{ uplift.profile_columns(first_rows if side.kinds else main, side) }}
    ) as profile
    {%- endfor %}
{% endmacro %}


{#- SQL that matches a unit across sources. Ids that are whole numbers on both sides are compared as they are.
    Otherwise 1001.0 is 1001, and so is 001001, unless that would make two units one. -#}
{% macro match_key(side, names, other, other_names, drops_zeros) -%}
    {%- for name in names -%}
        {%- set column, kind = uplift.quote(name), side.kinds.get(name | lower) -%}
        {%- set text = uplift.as_text(column, kind) -%}
        {%- if kind == 'whole' == other.kinds.get(other_names[loop.index0] | lower) -%}
            {{ column if loop.length == 1 else text }}
        {%- elif kind == 'text' -%}
            case
                when {{ text }} like '%.0' {{- " or " ~ text ~ " like '0%'" if drops_zeros }} then coalesce(
                    nullif({{ uplift.extract_group(text, '^' ~ ('0*' if drops_zeros else '') ~ '(\\d+?)(?:\\.0)?$') }}, ''), {{ text }}
                )
                else {{ text }}
            end
        {%- else -%}
            {{ text }}
        {%- endif -%}
        {{ " || '|' || " if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{#- The match key of the assignments, and that of `side`. -#}
{% macro match_keys(main, side) %}
    {%- set exact, loose = uplift.match_key(main, side.own_keys, side, side.key_columns, false), uplift.match_key(main, side.own_keys, side, side.key_columns, true) -%}
    {%- set drops_zeros = exact == loose or uplift.fetch(main.rows, 'count(distinct %s) = count(distinct %s)' % (exact, loose))[0][0] -%}
    {{ return([loose if drops_zeros else exact, uplift.match_key(side, side.key_columns, main, side.own_keys, drops_zeros)]) }}
{% endmacro %}

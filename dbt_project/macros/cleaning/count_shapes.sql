{#- For each of `names` (text columns of `source`), how many cells have each shape. -#}
{% macro count_shapes(source, names, study) %}
    {#- What a currency sign becomes in the wrong encoding. -#}
    {%- set sign = '(?:\\\\|[^ -~][^\\d]{0,2})' -%}
    {%- set cells = [] -%}
    {%- for name in names %}{% do cells.append('trim(' ~ uplift.quote(name) ~ ')') %}{% endfor -%}
    with

    cells as (
        select {{ uplift.stack('column_id', {'cell': cells or ['cast(null as string)']}) }}
        from {{ source }}
        {{ 'where false' if not cells }}
    ),

    -- Plain numbers and dates are told apart cheaply; patterns run once for each other distinct value.
    quick as (
        select
            column_id,
            cell,
            case
                when cell like '____-__-__%' then case when try_cast(cell as timestamp) is not null then 'date' end
                when {{ uplift.plain_number('cell') }} is null then null
                when cell in ('0', '1') then 'bit'
                when instr(cell, '.') = 0 and instr(lower(cell), 'e') = 0
                    then case when cell like '0%' or length(cell) > 15 then 'code' else 'whole' end
                when cell like '%.___' and abs(try_cast(cell as double)) between 1 and 999.9999 then 'dot_or_thousand'
                else 'dot'
            end as shape
        from cells
    ),

    distinct_cells as (
        select
            column_id,
            shape as plain_shape,
            case when shape is null then cell end as other,
            count(*) as n,
            any_value(cell) as cell
        from quick
        group by all
    ),

    bare as (
        select *, {{ uplift.bare_number('cell') }} as bare from distinct_cells
    ),

    tried as (
        select
            *,
            {{ uplift.fits_mark('bare', '.') }} as fits_dot,
            {{ uplift.fits_mark('bare', ',') }} as fits_comma,
            {{ uplift.date_value('cell', ['ymd', 'day_name', 'name_day']) }} is not null as fits_date,
            {{ uplift.date_value('cell', ['dmy']) }} is not null as fits_dmy,
            {{ uplift.date_value('cell', ['mdy']) }} is not null as fits_mdy
        from bare
    )

    select
        column_id,
        n,
        cell,
        coalesce(plain_shape != 'date', false) as is_plain,
        case
            when plain_shape is not null then plain_shape
            when {{ uplift.is_missing('cell', study) }} then 'missing'
            when {{ uplift.truth_value('cell') }} is not null then 'truth'
            when fits_dot and fits_comma and instr(bare, ',') > 0 then 'comma_or_thousand'
            when fits_dot and fits_comma and instr(bare, '.') > 0 then 'dot_or_thousand'
            when fits_dot and fits_comma then 'amount'
            when fits_dot then 'dot'
            when fits_comma then 'comma'
            when fits_date then 'date'
            when fits_dmy and fits_mdy then 'dmy_or_mdy'
            when fits_dmy then 'dmy'
            when fits_mdy then 'mdy'
            when {{ uplift.matches('cell', '^-?\\d[\\d.,]* ?' ~ sign ~ '$|^' ~ sign ~ ' ?-?\\d[\\d.,]*$') }} then 'odd_sign'
            else 'word'
        end as shape
    from tried
{% endmacro %}

{#- One row with a `message` that says how `source` was read. -#}
{% macro reading(source, profile) %}
    with

    choices as (
        select
            min(decimal_mark) filter (where has_marks and kind = 'number') as first_mark,
            max(decimal_mark) filter (where has_marks and kind = 'number') as last_mark,
            {{ uplift.joined(
                "case when has_marks and kind = 'number' and decimal_mark = ',' then column_name end", ', ', 'column_name'
            ) }} as with_commas,
            bool_or(kind = 'date' and date_order = 'dmy') as has_day_first,
            bool_or(kind = 'date' and date_order = 'mdy') as has_month_first
        from {{ profile }}
    )

    select
        (select max(_uplift_note) from {{ source }})
        || case
            when first_mark != last_mark then ' The decimal mark is a comma in ' || with_commas || ', and else a point.'
            when first_mark = ',' then ' The decimal mark is a comma.'
            else ' The decimal mark is a point.'
        end
        || case
            when has_day_first and has_month_first then ' Some columns have the day first, and some the month.'
            when has_day_first then ' Dates have the day first.'
            when has_month_first then ' Dates have the month first.'
            else ''
        end as message
    from choices
{% endmacro %}

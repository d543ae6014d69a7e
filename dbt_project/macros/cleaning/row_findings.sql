{#- What is wrong with rows, in training and in scoring alike: check_name, subject and message. -#}
{% macro row_findings(relation, profile, codes, study) %}
    {%- set id = study.unit_id | join(', ') -%}
    select 'readable' as check_name, column_name as subject, problem as message
    from (select column_name, problem from {{ profile }} union all select column_name, problem from {{ codes }}) as columns
    where problem is not null

    union all

    select
        'readable' as check_name,
        'rows' as subject,
        printf('Row %d: %s', min(line), min_by(stray, line))
        || case when count(*) > 1 then printf(' %,d rows have such a value.', count(*)) else '' end as message
    from {{ relation }}
    where stray is not null
    having count(*) > 0

    union all

    select
        'readable' as check_name,
        'economics.value' as subject,
        printf('Row %d has no economics.value. Fill it, as with derive and coalesce.', min(line)) as message
    from {{ relation }}
    where unit_value is null
    having count(*) > 0
    {%- if id %}

    union all

    select 'readable', 'label', printf(
        {{ uplift.literal("Row %d looks like a total: its id is '%s'. Remove it.") }}, min(line), min_by(unit_id, line)
    )
    from {{ relation }}
    where lower(unit_id) in ('total', 'totals', 'grand total', 'subtotal', 'sum', 'all', 'average', 'mean', '合計', '合计')
    having count(*) > 0

    union all

    select
        'unique_ids' as check_name,
        {{ uplift.literal(id) }} as subject,
        case
            when min_by(unit_id is null, first_line)
                then printf('Row %d has no id in %s. Give it one, or remove it.', min(first_line), {{ uplift.literal(id) }})
            else printf(
                {{ uplift.literal("%,d ids in %s are repeated, such as '%s' in rows %d and %d. Remove the duplicates; or, "
                    ~ 'if a customer is in several waves, list both columns in unit_id and set cluster to the customer.') }},
                count(unit_id), {{ uplift.literal(id) }}, min_by(unit_id, first_line), min(first_line),
                min_by(last_line, first_line)
            )
        end as message
    from (
        select unit_id, min(line) as first_line, max(line) as last_line
        from {{ relation }}
        group by unit_id
        having count(*) > 1 or unit_id is null
    ) as repeats
    having count(*) > 0
    {%- endif %}
{% endmacro %}


{#- A finding for a row that holds the sum of the others of its `group`, in any of the columns `numbers`,
    which maps each to the user's name for it, as SQL. -#}
{% macro total_rows(relation, numbers, group="''") %}
    select 'readable' as check_name, 'total' as subject, printf(
        {{ uplift.literal("Row %d looks like a total: its '%s' is the sum of the other rows'. Remove it.") }},
        min(line), min_by(name, line)
    ) as message
    from (
        select name, max_by(line, value) as line
        from (
            select line, {{ group }} as part, {{ uplift.stack('position', {
                'name': numbers.values() | list or ["''"], 'value': numbers | list or ['0e0']
            }) }}
            from {{ relation }}
            {{ 'where false' if not numbers }}
        ) as cells
        where value != 0
        group by name, part
        having count(*) > 10 and abs(2 * max(value) - sum(value)) < least(0.5e0, 1e-4 * max(value))
    ) as totals
    having count(*) > 0
{% endmacro %}

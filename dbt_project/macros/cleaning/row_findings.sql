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
    where unit_id >= 'A' and lower(unit_id) in ('total', 'totals', 'grand total', 'subtotal', 'sum', 'all', 'average', 'mean', '合計', '合计')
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
        -- Fingerprints are counted first, since they take far less memory than ids.
        where unit_id is null or {{ uplift.fingerprint(['unit_id']) }} in (
            select {{ uplift.fingerprint(['unit_id']) }} from {{ relation }} group by 1 having count(*) > 1
        )
        group by unit_id
        having count(*) > 1 or unit_id is null
    ) as repeats
    having count(*) > 0
    {%- endif %}
{% endmacro %}


{#- A finding for a row that holds the sum of the others of its `group`, in any of the columns `numbers`,
    which maps each to the user's name for it, as SQL. -#}
{% macro total_rows(relation, numbers, group=none) %}
    {%- set lines = [] -%}
    {%- for column in numbers %}{% do lines.append('line_of_' ~ column) %}{% endfor -%}
    select 'readable' as check_name, 'total' as subject, printf(
        {{ uplift.literal("Row %d looks like a total: its '%s' is the sum of the other rows'. Remove it.") }},
        min(line), min_by(name, line)
    ) as message
    from (
        select {{ uplift.stack('position', {
            'name': numbers.values() | list or ["''"], 'line': lines or ['cast(null as bigint)']
        }) }}
        from (
            select
                {%- for column in numbers %}
                case
                    when count(nullif({{ column }}, 0)) > 10
                        and abs(2 * max({{ column }}) - sum({{ column }})) < least(0.5e0, 1e-4 * max({{ column }}))
                        then max_by(line, {{ column }})
                end as line_of_{{ column }},
                {%- endfor %}
                count(*) as n
            from {{ relation }}
            {{ 'where false' if not numbers }}
            {{ 'group by ' ~ group if group }}
        ) as sums
    ) as totals
    where line is not null
    having count(*) > 0
{% endmacro %}

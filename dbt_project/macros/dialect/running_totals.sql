{#- The rows of `relation` with `<column>_so_far` for each of `columns`: its sum within `keys`, down
    to and including the row, by `score` descending and then by `ties`. -#}
{% macro running_totals(relation, keys, score, columns, ties=[]) -%}
    {{ adapter.dispatch('running_totals', 'uplift')(relation, keys, score, columns, ties) }}
{%- endmacro %}


{#- DuckDB streams a window that has no order or partition of its own. One sort and that window
    take a third of the time of the plain form; tests/ranks_follow_scores.sql guards the order.
    sqlfluff cannot parse such a window, so callers mark the line.
    The sort is faster by one small number than by several keys. -#}
{% macro default__running_totals(relation, keys, score, columns, ties) %}
    with

    earlier as (
        select
            {{ keys | join(', ') }},
            cast(row_number() over (order by {{ keys | join(', ') }}) as int) as key_number
            {%- for column in columns %},
            sum(sum(cast({{ column }} as double))) over (
                order by {{ keys | join(', ') }} rows between unbounded preceding and 1 preceding
            ) as {{ column }}_earlier
            {%- endfor %}
        from {{ relation }}
        group by {{ keys | join(', ') }}
    )

    select
        *
        {%- for column in columns %},
        sum(cast({{ column }} as double)) over (rows unbounded preceding) - coalesce({{ column }}_earlier, 0)
            as {{ column }}_so_far
        {%- endfor %}
    from (
        select * from {{ relation }}
        inner join earlier using ({{ keys | join(', ') }})
        order by {{ (['key_number', score ~ ' desc'] + ties) | join(', ') }}
    ) as sorted
{% endmacro %}


{#- A window runs in one task for each partition, so the rows are cut into slices of the score that
    are 0.1% wide, and only the slices' totals share a task. -#}
{% macro spark__running_totals(relation, keys, score, columns, ties) %}
    with

    sliced as (
        select
            *,
            case
                when {{ score }} = 0 then 0
                else sign({{ score }}) * floor(1e3 * (ln(abs({{ score }})) + 750))
            end as score_slice
        from {{ relation }}
    ),

    earlier as (
        select
            {{ keys | join(', ') }},
            score_slice
            {%- for column in columns %},
            sum(sum(cast({{ column }} as double))) over (
                partition by {{ keys | join(', ') }} order by score_slice desc
                rows between unbounded preceding and 1 preceding
            ) as {{ column }}_earlier
            {%- endfor %}
        from sliced
        group by {{ keys | join(', ') }}, score_slice
    )

    select
        sliced.*
        {%- for column in columns %},
        coalesce({{ column }}_earlier, 0) + sum(cast({{ column }} as double)) over (
            partition by {{ keys | join(', ') }}, score_slice
            order by {{ ([score ~ ' desc'] + ties) | join(', ') }} rows unbounded preceding
        ) as {{ column }}_so_far
        {%- endfor %}
    from sliced
    inner join earlier using ({{ keys | join(', ') }}, score_slice)
{% endmacro %}


{#- The rows of `relation` with their `place`, from 1: by `tier`, then by `score` descending, then by `tie`. -#}
{% macro numbered(relation, tier, score, tie) %}
    {%- if target.type == 'spark' %}
    select *, cast(one_so_far + in_earlier_tiers as bigint) as place
    from ({{ uplift.running_totals('(select *, 1 as one from ' ~ relation ~ ') as ones', [tier], score, ['one'], [tie]) }}) as totals
    inner join (
        select {{ tier }}, sum(count(*)) over (order by {{ tier }}) - count(*) as in_earlier_tiers from {{ relation }} group by {{ tier }}
    ) as tiers using ({{ tier }})
    {%- else %}
    select *, row_number() over (order by {{ tier }}, {{ score }} desc, {{ tie }}) as place from {{ relation }}
    {%- endif %}
{% endmacro %}

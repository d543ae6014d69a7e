{#- For each date feature of `relation`, in days since 1970: where its values lie, and where they end.
    A stray late date, or a placeholder such as 9999-12-31, does not move the end far. -#}
{% macro date_spans(relation, condition='true') %}
    {%- set dates = uplift.fetch(ref('uplift', 'int_uplift__features'), 'feature_id', "where kind = 'date'") -%}
    select *, least(highest, 2 * p99 - p90) as latest
    from (
        {%- for date in dates or [{'feature_id': none}] %}
        {%- set day = 'f' ~ date.feature_id if dates else 'cast(row_id as double)' %}
        select
            {{ date.feature_id or 0 }} as feature_id,
            count(*) as n,
            {%- for percent in [10, 50, 90, 99] %}
            percentile_cont({{ percent / 100 }}) within group (order by {{ day }}) as p{{ percent }},
            {%- endfor %}
            max({{ day }}) as highest
        from {{ relation }}
        -- From 1901 to 2198.
        where {{ day }} between -25000 and 83000 and {{ condition if dates else 'false' }}
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    ) as spans
    where n > 0
{% endmacro %}


{#- A model learns from how long ago a date was. Unless the study says what day its data describes, dates have
    moved on if they run past the study's, and by how much is clear if all of them moved alike.

    A row for each date feature of the eligible `units` that has moved on: the `days`, and whether that
    is_clear, or else is_unclear enough to matter. -#}
{% macro date_moves(units, trained) %}
    select feature_id, days, is_clear, not is_clear and days > 0.02 * spread as is_unclear
    from (
        select
            was.feature_id,
            round(later.latest - was.latest) as days,
            was.p90 - was.p10 as spread,
            later.n >= 200 and greatest(
                {%- for percent in [10, 50, 90] %}
                abs(later.p{{ percent }} - was.p{{ percent }} - (later.latest - was.latest)){{ ',' if not loop.last }}
                {%- endfor %}
            ) <= (0.05e0 + 2 / sqrt(least(later.n, was.n))) * (was.p90 - was.p10) + 1 as is_clear
        from ({{ uplift.date_spans(units, 'is_eligible') }}) as later
        inner join {{ trained }} as was on later.feature_id = was.feature_id
        where later.p99 > was.latest + 0.5e0
    ) as moves
{% endmacro %}

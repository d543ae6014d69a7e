{#- Shares the last of a budget among tied `steps`, so that each one's `chance` is known exactly.
    They come in random order, with their cost `extra` and the running total `extra_so_far`.

    Steps of one cost are bought from the front. That would favour cheap steps by an unknown amount
    where costs differ, so there the steps lie end to end round a wheel, and what is left of the budget
    covers an arc of it, from the point `spin` (0 to 1). The steps wholly inside the arc are bought. -#}
{% macro lottery(steps, spin) %}
    with

    wheels as (
        select
            pool,
            min(extra_so_far - extra) as spent,
            min(budget) - min(extra_so_far - extra) as arc,
            sum(extra) as circumference,
            max(extra) - min(extra) < 1e-9 * max(extra) as is_even,
            avg(cast(extra_so_far <= budget as double)) as share_in_front
        from {{ steps }} as tied_steps
        group by pool
    ),

    placed as (
        select *, extra_so_far - extra - spent - {{ spin }} * circumference as place
        from {{ steps }} as tied_steps
        inner join wheels using (pool)
    )

    select
        *,
        case when is_even then share_in_front else greatest(arc - extra, 0) / circumference end as chance,
        case
            when is_even then extra_so_far <= budget
            when place < 0 then place + circumference + extra <= arc
            else place + extra <= arc
        end as is_bought
    from placed
{% endmacro %}

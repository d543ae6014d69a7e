{#- How far a budget reaches. `candidates` has decision_id, arm_id, draw, pool, gain, cost, and the `budget`
    that its pool shares. A decision can step up through its arms, from cheap to dear, and steps are bought
    in order of extra gain per extra cost: the greedy solution of a multiple-choice knapsack.

    These CTEs end with `within_reach`, the steps down to the `last_price`, at which the money runs out. -#}
{% macro budget_steps(candidates) %}
    affordable as (
        select decision_id, arm_id, draw, pool, gain, cost, budget * (1 + 1e-12) as budget
        from {{ candidates }}
        where cost <= budget
    ),

    -- An arm is the best one while the price of money is between `floor_price` and `price`.
    -- Rounding keeps equal prices tied, whatever the order in which a cluster was summed.
    bounds as (
        select
            own.decision_id, own.arm_id, own.draw, own.pool, own.cost, own.budget,
            round(least(
                coalesce(own.gain / nullif(own.cost, 0), 1e100),
                min(case
                    when other.cost < own.cost then (own.gain - other.gain) / (own.cost - other.cost)
                    when other.cost > own.cost then null
                    when other.gain > own.gain or (other.gain = own.gain and other.arm_id < own.arm_id) then -1
                end)
            ), 10) as price,
            round(greatest(
                0, max(case when other.cost > own.cost then (other.gain - own.gain) / (other.cost - own.cost) end)
            ), 10) as floor_price
        from affordable as own
        inner join affordable as other on own.decision_id = other.decision_id
        group by own.decision_id, own.arm_id, own.draw, own.pool, own.cost, own.budget, own.gain
    ),

    steps as (
        select *, cost - coalesce(lag(cost) over (partition by decision_id order by cost), 0) as extra
        from bounds
        where price > floor_price
    ),

    spending as (
        {{ uplift.running_totals('steps', ['pool'], 'price', ['extra'], ['draw', 'decision_id', 'cost']) }}
    ),

    last_prices as (
        select pool, coalesce(max(price) filter (where extra_so_far > budget), 0) as last_price
        from spending
        group by pool
    ),

    within_reach as (
        select * from spending inner join last_prices using (pool) where price >= last_price
    )
{% endmacro %}


{#- The decision_id and arm_id among `candidates` that had a `chance` under the budget, and which `is_chosen`.
    Steps that tie where the money runs out go into a `lottery`. -#}
{% macro allocate(candidates, spin='0e0') %}
    with

    {{ uplift.budget_steps(candidates) }},

    bought as (
        select decision_id, arm_id, cost, 1e0 as chance, true as is_bought from within_reach where price > last_price
        union all
        select decision_id, arm_id, cost, chance, is_bought
        from ({{ uplift.lottery('(select * from within_reach where price = last_price)', spin) }}) as tied
    )

    -- A decision ends at the last step that it bought.
    select
        decision_id,
        arm_id,
        chance - coalesce(lead(chance) over (partition by decision_id order by cost), 0) as chance,
        is_bought and not coalesce(lead(is_bought) over (partition by decision_id order by cost), false) as is_chosen
    from bought
{% endmacro %}

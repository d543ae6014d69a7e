{#- The row_id and arm_id of each unit that is treated. `candidates` has row_id, arm_id, draw, pool,
    a positive gain, cost, and the `budget` that its pool shares.

    With no budget each unit gets its best arm. With one, a unit can step up through its arms, from
    cheap to dear, and steps are bought in order of extra gain per extra cost: the greedy solution
    of a multiple-choice knapsack. -#}
{% macro allocate(candidates, has_budget) %}
    {%- if not has_budget %}
    select row_id, arm_id from ({{ uplift.best_arm(candidates) }}) as best
    {%- else %}
    with

    affordable as (
        select row_id, arm_id, draw, pool, gain, cost, budget from {{ candidates }} where cost <= budget
    ),

    -- An arm is the unit's best while the price of money is between `floor_price` and `price`.
    bounds as (
        select
            own.row_id, own.arm_id, own.draw, own.pool, own.cost, own.budget,
            least(
                coalesce(own.gain / nullif(own.cost, 0), 1e300),
                min(case
                    when other.cost < own.cost then (own.gain - other.gain) / (own.cost - other.cost)
                    when other.cost > own.cost then null
                    when other.gain > own.gain or (other.gain = own.gain and other.arm_id < own.arm_id) then -1
                end)
            ) as price,
            greatest(
                0, max(case when other.cost > own.cost then (other.gain - own.gain) / (other.cost - own.cost) end)
            ) as floor_price
        from affordable as own
        inner join affordable as other on own.row_id = other.row_id
        group by own.row_id, own.arm_id, own.draw, own.pool, own.cost, own.budget, own.gain
    ),

    steps as (
        select *, cost - coalesce(lag(cost) over (partition by row_id order by cost), 0) as extra
        from bounds
        where price > floor_price
    ),

    spending as (
        {{ uplift.running_totals('steps', ['pool'], 'price', ['extra'], ['draw', 'row_id', 'cost']) }}
    )

    select row_id, max_by(arm_id, cost) as arm_id
    from spending
    where extra_so_far <= budget * (1 + 1e-12)
    group by row_id
    {%- endif %}
{% endmacro %}


{#- Each unit's arm with the highest gain, the first of equals. -#}
{% macro best_arm(options) %}
    {%- if uplift.fetch(ref('uplift', 'int_uplift__arms'), 'arm_id') | length <= 2 %}
    select row_id, arm_id from {{ options }}
    {%- else %}
    select row_id, min(arm_id) as arm_id
    from {{ options }}
    inner join (select row_id, max(gain) as gain from {{ options }} group by row_id) as tops using (row_id, gain)
    group by row_id
    {%- endif %}
{% endmacro %}

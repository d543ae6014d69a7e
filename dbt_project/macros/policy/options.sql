{#- The rows of the query `prices`, with what each option is expected to cost and gain, whether a policy
    may choose it (`is_open`), and its `decision_id`. `design` has clusters_are_whole. -#}
{% macro options(prices, corrections, exclusions, design, units) %}
    with

    -- An exclusion that names no arm is of them all.
    exclusions as (
        select row_id, arms.arm_id, min(exclusion) as exclusion
        from {{ exclusions }} as listed
        inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on coalesce(listed.arm_id, arms.arm_id) = arms.arm_id
        where arms.arm_id > 0
        group by row_id, arms.arm_id
    ),

    whole_clusters as (
        select cluster, min(row_id) as first_row, min_by(draw, unit_id) as shared_draw
        from {{ units }}
        where cluster is not null and (select clusters_are_whole from {{ design }})
        group by cluster
    ),

    costed as (
        select
            priced.*,
            -- A test row is decided twice: for the list, and by the model that is judged on it.
            2 * coalesce(first_row, row_id) + cast(is_test as int) as decision_id,
            coalesce(shared_draw, own_draw) as draw,
            exclusion,
            is_eligible and exclusion is null as is_open,
            -- A model that was stored without corrections keeps the costs that it was valued with.
            contact_cost + incentive * greatest(coalesce(paid_outcome + correction, paid_mu_treated), 0) as cost
        from ({{ prices }}) as priced
        left join {{ corrections }} as corrections using (arm_id, grade)
        left join exclusions using (row_id, arm_id)
        left join whole_clusters using (cluster)
    )

    select *, worth * uplift - cost as gain from costed
{% endmacro %}


{#- One row per decision and arm, with the totals of its `options`. The `shared` columns are the same
    in all of a decision's rows. -#}
{% macro decisions(options, shared) %}
    select
        decision_id, arm_id, {{ shared | join(', ') }},
        sum(weight) as weight, sum(weight * gain) as gain, sum(weight * cost) as cost
    from {{ options }}
    group by decision_id, arm_id, {{ shared | join(', ') }}
{% endmacro %}


{#- A unit's predicted group, from its uplift, its untreated outcome and int_uplift__terms. -#}
{% macro quadrant(uplift_) -%}
    case
        when margin is null then null
        when goal_sign * {{ uplift_ }} > margin then 'persuadable'
        when goal_sign * {{ uplift_ }} < -margin then 'sleeping_dog'
        when goal_sign * (mu_control - typical) > 0 then 'sure_thing'
        else 'lost_cause'
    end
{%- endmacro %}

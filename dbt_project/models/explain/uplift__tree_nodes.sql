with

fitted as (
    select * from {{ ref('uplift', 'int_uplift__fitted') }}
),

nodes as (
    select outcome_id, item_id as node_id, parent_id, cast(value as int) as depth, content as rule
    from fitted
    where part = 'node'
),

conditions as (
    select outcome_id, item_id as node_id, content as condition from fitted where part = 'condition'
),

leaves as (
    select outcome_id, parent_id as node_id, item_id as leaf from fitted where part = 'leaf'
),

sizes as (
    select outcome_id, node_id, count(*) = 1 as is_leaf from leaves group by outcome_id, node_id
),

leaf_cells as (
    select
        outcome_id,
        arm_id,
        leaf,
        is_treated,
        {{ uplift.pool('cluster_id') }} as cluster_id,
        {{ uplift.moments('adjusted_y', 'balancing_weight', 'residual') }}
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    where is_test and is_treated is not null
    group by all
),

cells as (
    select * from leaf_cells inner join leaves using (outcome_id, leaf)
),

differences as (
    {{ uplift.difference_in_means('cells', ['outcome_id', 'arm_id', 'node_id']) }}
)

select
    study,
    run_id,
    outcome,
    arm,
    node_id,
    parent_id,
    depth,
    condition,
    rule,
    is_leaf,
    coalesce(n_treated, 0) as n_treated,
    coalesce(n_control, 0) as n_control,
    uplift,
    {{ uplift.interval('uplift') }}
from nodes
inner join conditions using (outcome_id, node_id)
inner join sizes using (outcome_id, node_id)
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id)
left join differences using (outcome_id, arm_id, node_id)
order by outcome_id, arm_id, node_id

with

outcomes as (
    select row_id, outcome_id, arm_id, is_treated, y, adjusted_y, residual, balancing_weight
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    where y is not null and is_treated is not null
),

joined as (
    select * from {{ ref('uplift', 'int_uplift__encoded') }}
    inner join outcomes using (row_id)
),

feature_rows as (
    {{ uplift.feature_rows(
        'joined',
        ['outcome_id', 'arm_id', 'is_treated', 'cluster_id', 'y', 'adjusted_y', 'residual', 'weight', 'balancing_weight']
    ) }}
)

select
    outcome_id,
    arm_id,
    is_treated,
    feature_id,
    band,
    {{ uplift.pool('cluster_id') }} as cluster_id,
    {{ uplift.moments('adjusted_y', 'balancing_weight', 'residual') }},
    sum(weight) as n_raw,
    sum(weight * y) as y_raw
from feature_rows
group by all

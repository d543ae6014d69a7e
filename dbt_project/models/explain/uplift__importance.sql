select
    study,
    run_id,
    outcome,
    arm,
    feature,
    coalesce(value / nullif(sum(value) over (partition by outcome_id, arm_id), 0), 0) as importance
from (select * from {{ ref('uplift', 'int_uplift__fitted') }} where part = 'importance') as fitted
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
inner join {{ ref('uplift', 'int_uplift__features') }} on item_id = feature_id
order by outcome_id, arm_id, importance desc, feature_id

{% set keys = ['outcome_id', 'arm_id', 'estimand'] %}

with

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

predictions as (
    select * from {{ ref('uplift', 'int_uplift__screens') }}
    where row_id is not null
),

-- An observational study's arms are weighted as they are for each effect that it reports.
weighted as (
    select
        outcome_id,
        arms.arm_id,
        'ate' as estimand,
        given_arm,
        cluster_id,
        predicted,
        weight
    from predictions
    inner join arms on given_arm in (0, arms.arm_id) and coalesce(predictions.arm_id, arms.arm_id) = arms.arm_id
    where arms.arm_id > 0 and '{{ uplift.study().design }}' = 'randomized'

    union all

    select
        outcome_id,
        arm_id,
        estimand,
        given_arm,
        cluster_id,
        predicted,
        weight * {{ uplift.inverse_weight() }} as weight
    from (select row_id, outcome_id, cluster_id, predicted, weight from predictions where outcome_id is not null) as outcomes
    inner join {{ ref('uplift', 'int_uplift__assignment') }} using (row_id)
    inner join (select arm_id, arm from arms) as names using (arm_id)
    inner join {{ ref('uplift', 'uplift__support') }} using (arm)
    where given_arm in (0, arm_id) and is_supported and not {{ uplift.is_trimmed() }}
),

cells as (
    select
        coalesce(outcome_id, -1) as outcome_id,
        arm_id,
        estimand,
        given_arm > 0 as is_treated,
        {{ uplift.fine_pool('cluster_id') }} as cluster_id,
        {{ uplift.moments('predicted', 'weight') }}
    from weighted
    group by outcome_id, arm_id, estimand, given_arm > 0, {{ uplift.fine_pool('cluster_id') }}
),

differences as (
    {{ uplift.difference_in_means('cells', keys) }}
),

statistics as (
    select
        *,
        -- Each half of the rows predicts the other's arms, so at worst the two tell the same thing twice.
        case when outcome_id < 0 then greatest(uplift, 0) / sqrt(2) else uplift end / test_se as t
    from differences
)

select
    {{ keys | join(', ') }},
    uplift as gap,
    {{ uplift.p_value('t') }} * count(*) over (partition by outcome_id < 0) as adjusted_p_value
from statistics

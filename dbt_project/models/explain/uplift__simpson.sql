with

bands as (
    select
        outcome_id,
        arm_id,
        feature_id,
        band,
        sum(n_raw) as n,
        sum(y_raw) filter (where is_treated) / sum(n_raw) filter (where is_treated)
        - sum(y_raw) filter (where not is_treated) / sum(n_raw) filter (where not is_treated) as uplift
    from {{ ref('uplift', 'int_uplift__segment_cells') }}
    group by outcome_id, arm_id, feature_id, band
),

within_bands as (
    select
        outcome_id,
        arm_id,
        feature_id,
        sum(n * uplift) / sum(n) filter (where uplift is not null) as adjusted
    from bands
    group by outcome_id, arm_id, feature_id
)

select
    naive.study,
    naive.run_id,
    outcome,
    arm,
    feature,
    uplift as crude,
    adjusted,
    coalesce(sign(round(uplift, 12)) * sign(round(adjusted, 12)) < 0, false) as is_reversed,
    coalesce(sign(uplift) * sign(round(adjusted, 12)) < 0 and ci_lower * ci_upper > 0, false) as is_flagged
from within_bands
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
inner join {{ ref('uplift', 'uplift__naive') }} as naive using (outcome, arm)
inner join {{ ref('uplift', 'int_uplift__features') }} using (feature_id)
order by outcome_id, arm_id, feature_id

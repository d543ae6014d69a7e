with

differences as (
    {{ uplift.difference_in_means(
        ref('uplift', 'int_uplift__segment_cells'), ['outcome_id', 'arm_id', 'feature_id', 'band']
    ) }}
),

-- Bonferroni over the segments of one outcome and arm. Under 20 rows an arm, a segment is not tested.
tested as (
    select
        *,
        case when least(n_treated, n_control) >= 20 then {{ uplift.p_value('uplift / test_se') }} end as p_value,
        sum(cast(least(n_treated, n_control) >= 20 as int)) over (partition by outcome_id, arm_id) as n_tests
    from differences
)

select
    study,
    run_id,
    outcome,
    arm,
    feature,
    level,
    band as level_order,
    n_treated,
    n_control,
    uplift,
    {{ uplift.interval('uplift') }},
    case when p_value * n_tests > 1 then 1 else p_value * n_tests end as adjusted_p_value,
    case
        when p_value * n_tests < 0.05 and goal_sign * uplift > 0 then 'positive'
        when p_value * n_tests < 0.05 then 'negative'
        else 'unclear'
    end as direction
from tested
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
inner join {{ ref('uplift', 'int_uplift__features') }} using (feature_id)
inner join {{ ref('uplift', 'int_uplift__bands') }} using (feature_id, band)
order by outcome_id, arm_id, feature_id, band

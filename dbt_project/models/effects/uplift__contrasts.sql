with

tests as (
    select *, {{ uplift.p_value('estimate / se + lean') }} as p_value
    from {{ ref('uplift', 'int_uplift__pair_errors') }}
),

adjusted as (
    select tests.*, p_adjusted
    from tests
    left join ({{ uplift.holm('tests') }}) as corrected using (outcome_id, arm_id, versus_id)
),

both_ways as (
    select outcome_id, arm_id, versus_id, estimate, se, lean, df, p_value, p_adjusted from adjusted
    union all
    select outcome_id, versus_id, arm_id, -estimate, se, -lean, df, p_value, p_adjusted from adjusted
)

select
    study,
    run_id,
    outcome,
    comparisons.arm,
    versus,
    estimate,
    {{ uplift.interval('estimate', 'both_ways.se') }},
    p_value,
    p_adjusted
from both_ways
inner join {{ ref('uplift', 'int_uplift__comparisons') }} as comparisons using (outcome_id, arm_id)
inner join (select arm_id as versus_id, arm as versus from {{ ref('uplift', 'int_uplift__arms') }}) as others using (versus_id)
order by outcome_id, arm_id, versus_id

{% set study = uplift.study() %}

select
    {{ uplift.run_columns(study) }},
    case content
        when 'effect' then 'uplift'
        when 'odds' then 'assignment'
        else 'outcome'
    end as prediction,
    -- The assignment is the same for every outcome, and stands under the decision's.
    coalesce(outcome, {{ uplift.literal(study.outcomes[study.money.outcome_id].column) }}) as outcome,
    arm,
    item_id as n_trees,
    value as fidelity
from {{ ref('uplift', 'int_uplift__fitted') }}
inner join {{ ref('uplift', 'int_uplift__arms') }} using (arm_id)
left join (select distinct outcome_id, outcome from {{ ref('uplift', 'int_uplift__comparisons') }}) as outcomes using (outcome_id)
where part = 'formula'
order by prediction desc, outcome_id, arm_id

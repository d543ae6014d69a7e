-- The training and test rows each get their share of the budget. No test outcome enters.
{% set study = uplift.study() %}
{% set has_budget = study.money.budget is number %}

with

decisions as (
    {{ uplift.decisions(
        '(select * from ' ~ ref('uplift', 'int_uplift__options') ~ ' where is_open) as open_options', ['draw', 'is_test']
    ) }}
),

budgets as (
    select is_test, {{ uplift.number(study.money.budget) }} * sum(weight) / sum(sum(weight)) over () as budget
    from {{ ref('uplift', 'int_uplift__units') }}
    group by is_test
),

candidates as (
    select decision_id, arm_id, draw, is_test as pool, gain, cost, budget
    from decisions
    inner join budgets using (is_test)
    where gain > 0
),

chosen as (
    select decision_id, arm_id from ({{ uplift.allocate('candidates', has_budget) }}) as allocated where is_chosen
),

choices as (
    select
        decision_id,
        coalesce(chosen.arm_id, best.arm_id) as arm_id,
        chosen.arm_id is not null as is_selected
    from ({{ uplift.best_arm('decisions') }}) as best
    left join chosen using (decision_id)
)

select
    decision_id,
    arm_id as chosen_arm,
    is_selected,
    case when gain > 0 and {{ has_budget }} then gain / (cost + 1e-12 * weight) else gain / weight end as priority
from choices
inner join decisions using (decision_id, arm_id)

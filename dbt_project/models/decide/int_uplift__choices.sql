-- The training and test rows each get their share of the budget. No test outcome enters.
{% set study = uplift.study() %}

with

options as (
    select * from {{ ref('uplift', 'int_uplift__options') }}
    where is_eligible
),

budgets as (
    select is_test, {{ uplift.number(study.money.budget) }} * count(*) / sum(count(*)) over () as budget
    from {{ ref('uplift', 'int_uplift__units') }}
    group by is_test
),

candidates as (
    select row_id, arm_id, draw, is_test as pool, gain, cost, budget
    from options
    inner join budgets using (is_test)
    where gain > 0
),

chosen as (
    {{ uplift.allocate('candidates', study.money.budget is number) }}
)

select
    row_id,
    coalesce(chosen.arm_id, best.arm_id) as chosen_arm,
    chosen.arm_id is not null as is_selected
from ({{ uplift.best_arm('options') }}) as best
left join chosen using (row_id)

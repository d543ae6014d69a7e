-- The final model has the whole budget, and each step of the test rows its share of it.
{% set study = uplift.study() %}
{% set has_budget = study.money.is_limited or false %}

with

decisions as (
    select
        decision_id, arm_id, draw, step,
        sum(weight) as weight,
        sum(weight * burden) as cost,
        -- An option that loses money is never taken for its lack of harm.
        case
            when sum(weight * gain) > 0 then coalesce(sum(weight * {{ uplift.merit('gain', 'excess', 'draw') }}), 0)
            else sum(weight * gain)
        end as gain
    from {{ ref('uplift', 'int_uplift__options') }}
    cross join {{ ref('uplift', 'int_uplift__harm_price') }}
    where is_open
    group by decision_id, arm_id, draw, step
),

budgets as (
    select
        step,
        {{ uplift.allowance(study) }} * case when step = 0 then 1 else sum(weight) / sum(sum(weight)) over () end
            as budget
    from (select step, weight from {{ ref('uplift', 'int_uplift__units') }} where is_typical union all select 0, 0) as units
    group by step
),

candidates as (  -- noqa: ST03
    select decision_id, arm_id, draw, step as pool, gain, cost, budget
    from decisions
    inner join budgets using (step)
    where gain > 0
),

-- The arm with the highest gain, the first of equals.
best as (
    {% if uplift.arm_ids() | length == 1 %}
        select decision_id, arm_id, gain from decisions
    {% else %}
        select decision_id, min(arm_id) as arm_id, gain
        from decisions
        inner join (select decision_id, max(gain) as gain from decisions group by decision_id) as tops using (decision_id, gain)
        group by decision_id, gain
    {% endif %}
),

chosen as (
    {% if has_budget %}
        select decision_id, arm_id from ({{ uplift.allocate('candidates') }}) as allocated where is_chosen
    {% else %}
        select decision_id, arm_id from best where gain > 0
    {% endif %}
),

choices as (
    select
        decision_id,
        coalesce(chosen.arm_id, best.arm_id) as arm_id,
        chosen.arm_id is not null as is_selected
    from best
    left join chosen using (decision_id)
)

select
    decision_id,
    arm_id as chosen_arm,
    is_selected,
    case when gain > 0 and {{ has_budget }} then gain / (cost + 1e-12 * weight) else gain / weight end as priority
from choices
inner join decisions using (decision_id, arm_id)

-- Two arms' effects share the control, which drops out. The second arm takes its place in the jackknife.
{% set arms = uplift.arm_ids() %}
{% set sums = ['n_treated', 'weight_treated', 'shift_treated'] %}

with

comparisons as (
    select * from {{ ref('uplift', 'int_uplift__comparisons') }}
),

-- With the same probabilities for all, ipw is the plain difference.
headlines as (
    select outcome_id, arm_id, case method when 'naive' then 'ipw' else method end as method
    from {{ ref('uplift', 'uplift__effects') }}
    inner join comparisons using (outcome, arm)
    where is_headline and estimand = 'ate' and estimate is not null
        -- Arms that were offered to different customers cannot be compared.
        and (select count(open_arms) from {{ ref('uplift', 'int_uplift__stratum_designs') }}) = 0
),

pairs as (
    select
        one.outcome_id,
        one.arm_id,
        other.arm_id as versus_id,
        case when one.method = other.method then one.method else 'ipw' end as method
    from headlines as one
    inner join headlines as other on one.outcome_id = other.outcome_id and one.arm_id < other.arm_id
),

shifts as (
    select
        outcome_id,
        arm_id as own_id,
        method,
        {{ 'group_id' if arms | length <= 4 else uplift.fine_pool('group_id') }} as group_id,
        min(estimate) as estimate,
        {% for name in sums %}
            sum({{ name }}) as {{ name }},
        {% endfor %}
        sum(shift_modelled - shift_control) as shift_rest
    from {{ ref('uplift', 'int_uplift__shifts') }}
    where estimand = 'ate' and {{ arms | length }} > 1 and method in (select method from pairs)
    group by 1, 2, 3, 4
),

paired as (
    select
        pairs.outcome_id,
        arm_id,
        versus_id,
        {% for name in sums %}
            sum(case when own_id = arm_id then {{ name }} else 0 end) as {{ name }},
            sum(case when own_id = versus_id then {{ name }} else 0 end) as {{ name | replace('treated', 'control') }},
        {% endfor %}
        sum(case when own_id = arm_id then shift_rest else -shift_rest end) as shift_modelled,
        max(estimate) filter (where own_id = arm_id) - max(estimate) filter (where own_id = versus_id) as estimate
    from pairs
    inner join shifts on pairs.outcome_id = shifts.outcome_id and pairs.method = shifts.method and own_id in (arm_id, versus_id)
    group by pairs.outcome_id, arm_id, versus_id, group_id
)

select outcome_id, arm_id, versus_id, estimate, se, lean, df
from ({{ uplift.jackknife('paired', 'outcome_id, arm_id, versus_id') }}) as estimates

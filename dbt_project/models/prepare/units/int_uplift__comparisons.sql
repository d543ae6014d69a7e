{% set study = uplift.study() %}
{% set outcomes = [] %}
{% for outcome in study.outcomes %}
    {% do outcomes.append([loop.index0, outcome.column, -1 if outcome.goal == 'decrease' else 1, outcome.positive]) %}
{% endfor %}

with

outcomes as (
    {{ uplift.constants({'outcome_id': 'int', 'outcome': 'string', 'goal_sign': 'int', 'positive': 'string'}, outcomes) }}
),

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

totals as (
    select
        outcome_id,
        sum(n) filter (where not is_test) as n_training,
        count(*) filter (where not is_test and n_groups >= 12) as arms_to_train,
        count(*) filter (where is_test and n_groups >= 2) as arms_to_test,
        min(lowest) filter (where not is_test) < max(highest) filter (where not is_test) as varies,
        bool_and(is_binary) as is_binary,
        -- What the smallest arm would have, with no effect, of a rare outcome's rarer value.
        min(n_in_arm) / nullif(sum(n), 0) * least(
            sum(n_nonzero), case when bool_and(is_binary) then sum(n - n_nonzero) end
        ) < 5 as has_few_events
    from (
        select *, sum(n) over (partition by outcome_id, given_arm) as n_in_arm
        from {{ ref('uplift', 'int_uplift__outcome_totals') }}
    ) as by_arm
    group by outcome_id
)

select
    {{ uplift.run_columns(study) }},
    outcome_id,
    outcome,
    goal_sign,
    positive,
    is_binary,
    has_few_events,
    arm_id,
    arm,
    n_units,
    (select sum(weight) from {{ ref('uplift', 'int_uplift__units') }} where is_typical) as population,
    case
        when {{ study.features | length }} = 0 then 'the study lists no features'
        when coalesce(n_training, 0) < 200 then 'it has under 200 training rows'
        when arms_to_train <= n_treated_arms then 'an arm has under 12 training rows or clusters'
        when arms_to_test <= n_treated_arms then 'an arm has under 2 test rows or clusters'
        when not varies then 'it is the same in every training row'
        when has_few_events then 'an arm is too small to have five of its events'
    end as not_learned_because
from outcomes
cross join arms
left join totals using (outcome_id)
where arm_id > 0

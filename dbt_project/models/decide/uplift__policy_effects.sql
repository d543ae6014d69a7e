with

scores as (
    select row_id, arm_id, outcome_id, dr_score as effect, unseen as effect_unseen, skew as effect_skew
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    where is_test and y is not null
),

pools as (
    select
        policy_id,
        policy,
        outcome_id,
        {{ uplift.fine_pool('block_id') }} as cluster_id,
        {% for part in ['selected', 'rest'] %}
            sum(weight * {{ part }}) as n_{{ part }},
            sum(weight * {{ part }} * effect) as total_{{ part }},
            sum({{ part }} * {{ part }} * effect_unseen) as unseen_{{ part }},
            sum({{ part }} * {{ part }} * {{ part }} * effect_skew) as skew_{{ part }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('uplift', 'int_uplift__policy_rows') }}
    inner join scores using (row_id, arm_id)
    where is_test
    group by all
),

cells as (
    select
        policy_id,
        policy,
        outcome_id,
        cluster_id,
        {{ uplift.stack('position', {
            'n': ['n_selected', 'n_rest'],
            'total': ['total_selected', 'total_rest'],
            'unseen': ['unseen_selected', 'unseen_rest'],
            'skew': ['skew_selected', 'skew_rest'],
        }) }}
    from pools
),

effects as (
    {{ uplift.mean_with_error('cells', ['policy_id', 'policy', 'outcome_id', 'position']) }}
)

select
    study,
    run_id,
    policy,
    outcome,
    case position when 0 then 'selected' else 'rest' end as unit_group,
    cast(round(n) as bigint) as n,
    mean as uplift,
    {{ uplift.interval('mean') }}
from effects
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id)
where arm_id = 1
order by policy_id, outcome_id, position

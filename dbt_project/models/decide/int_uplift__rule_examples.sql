-- Rules are drawn up without the last step's rows, which then value them.
{{ config(materialized='view') }}
{% set study, arms = uplift.study(), uplift.arm_ids() %}
{% set comparisons = ref('uplift', 'int_uplift__comparisons') %}

with

units as (
    select * from {{ ref('uplift', 'int_uplift__encoded') }}
    where
        step < (select max(step) from {{ ref('uplift', 'int_uplift__units') }})
        and draw * (select max(n_units) from {{ comparisons }}) < {{ uplift.population_rows(study) }}
        and (select bool_and(not_learned_because is null) from {{ comparisons }} where outcome_id = {{ study.money.outcome_id }})
),

rewards as (
    select
        row_id
        {% for arm in arms %}
            {% for name, amount in {
                'reward': uplift.merit('worth * dr_score - measured_cost', 'excess', '0.5'), 'spend': 'burden',
            }.items() %}
                , coalesce(sum(weight * ({{ amount }})) filter (where is_open and arm_id = {{ arm }}), 0) as {{ name }}_{{ arm }}
            {% endfor %}
        {% endfor %}
    from {{ ref('uplift', 'int_uplift__options') }}
    cross join {{ ref('uplift', 'int_uplift__harm_price') }}
    where not is_test and is_valued and row_id in (select row_id from units)
    group by row_id
)

select
    rewards.*,
    draw,
    block_id,
    case when clusters_are_whole then cluster end as whole_cluster,
    {{ uplift.allowance(study) }} * weight / (select max(population) from {{ comparisons }}) as budget_share
    {% for name in study.features %}, v{{ loop.index0 }}{% endfor %}
from units
inner join rewards on units.row_id = rewards.row_id
cross join {{ ref('uplift', 'int_uplift__cluster_design') }}

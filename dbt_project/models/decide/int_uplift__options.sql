{{ config(materialized='view') }}
{% set study, side_scores = uplift.study(), ref('uplift', 'int_uplift__side_scores') %}

with

-- An exclusion that names no arm is of them all.
exclusions as (
    select row_id, arms.arm_id, min(exclusion) as exclusion
    from {{ ref('uplift', 'int_uplift__exclusions') }} as listed
    inner join {{ ref('uplift', 'int_uplift__arms') }} as arms on coalesce(listed.arm_id, arms.arm_id) = arms.arm_id
    where arms.arm_id > 0
    group by row_id, arms.arm_id
),

whole_clusters as (
    select cluster, min(row_id) as first_row, min_by(draw, unit_id) as shared_draw
    from {{ ref('uplift', 'int_uplift__units') }}
    where cluster is not null and (select clusters_are_whole from {{ ref('uplift', 'int_uplift__cluster_design') }})
    group by cluster
),

costed as (
    select
        priced.*,
        -- A test row is decided twice: by the final model, out of fold, and by the model that is judged on it.
        2 * coalesce(first_row, row_id) + cast(is_test as int) as decision_id,
        coalesce(shared_draw, own_draw) as draw,
        exclusion,
        {{ uplift.excess_harm(study, 'guarded_@') }} as excess,
        is_eligible and exclusion is null as is_open,
        {{ uplift.expected_cost('correction', 'paid_mu_treated') }} as cost
    from ({{ uplift.prices(study) }}) as priced
    left join {{ ref('uplift', 'int_uplift__incentive_corrections') }} using (arm_id, grade)
    left join exclusions using (row_id, arm_id)
    left join whole_clusters using (cluster)
    {% for guardrail in study.guardrails %}
        inner join (
            select row_id, is_test, arm_id, {{ guardrail.harm_sign }} * predicted_harm as guarded_{{ guardrail.outcome_id }}
            from {{ side_scores }}
            where outcome_id = {{ guardrail.outcome_id }}
        ) as side_{{ loop.index }} using (row_id, is_test, arm_id)
    {% endfor %}
)

select
    *,
    worth * uplift - cost as gain,
    {{ uplift.burden(study, 'cost') }} as burden
from costed

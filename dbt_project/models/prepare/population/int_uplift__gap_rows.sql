{{ config(materialized='view') }}
{% set study = uplift.study() %}

with

counts as (
    select
        sum(n) as n_rows,
        (select count(open_arms) from {{ ref('uplift', 'int_uplift__stratum_designs') }}) as n_partial,
        sum(n) filter (where reason != 'used') as n_left_out
    from {{ ref('uplift', 'uplift__row_counts') }}
    where reason in ('used', 'assigned with probability 1', 'stratum lacks an arm')
)

select
    {% for feature in uplift.fetch(ref('uplift', 'int_uplift__features'), rest='order by feature_id') %}
        {% set column = 'f' ~ loop.index0 %}
        {{ uplift.label_key(column) if feature.kind == 'category' else column }} as {{ column }},
    {% endfor %}
    cluster,
    draw,
    arm_id as given_arm,
    open_arms,
    reason = 'used' as is_used
from {{ ref('uplift', 'int_uplift__accounted_rows') }}
left join {{ ref('uplift', 'int_uplift__stratum_designs') }} using (stratum_id)
where
    not is_later_round
    and reason in ('used', 'assigned with probability 1', 'stratum lacks an arm')
    and {{ 'true' if study.design == 'observational' or study.probabilities_vary else 'false' }}
    and (select {{ 'true' if study.design == 'observational' else 'n_left_out > 0 or n_partial > 0' }} from counts)
    and draw * (select n_rows from counts) < {{ uplift.population_rows(study) }}
    and (select count(*) from {{ ref('uplift', 'int_uplift__input_findings') }}) = 0

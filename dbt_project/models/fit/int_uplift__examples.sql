{{ config(materialized='view') }}
{% set study = uplift.study() %}

select
    draw,
    weight
    {% for name in study.features %}, v{{ loop.index0 }}{% endfor %}
from {{ ref('uplift', 'int_uplift__encoded') }}
where draw * (select max(n_units) from {{ ref('uplift', 'int_uplift__arms') }}) < 4e4

{{ config(materialized='view') }}
{% set columns = [] %}
{% for outcome in uplift.study().outcomes %}{% do columns.append('y' ~ loop.index0) %}{% endfor %}

select
    given_arm,
    is_test,
    block_id,
    cluster_id,
    weight,
    probability,
    stratum_id,
    {{ uplift.stack('outcome_id', {'y': columns}) }}
from {{ ref('uplift', 'int_uplift__units') }}

{{ config(materialized='view') }}
{% set study = uplift.study() %}
{% set units = ref('uplift', 'int_uplift__units') %}

select
    row_id,
    unit_id,
    cluster,
    given_arm,
    step,
    is_test,
    is_held_out,
    fold_key,
    block_id,
    cluster_id,
    draw,
    unit_value,
    {% for outcome in study.outcomes %}y{{ loop.index0 }}, {% endfor %}
    {% for baseline in study.baselines %}
        -- A unit that the user's score lacks ranks with the lowest.
        coalesce(b{{ loop.index0 }}, (
            select coalesce(min(units.b{{ loop.index0 }}), 0) from {{ units }} as units
        )) as b{{ loop.index0 }},
    {% endfor %}
    weight,
    received,
    open_arms,
    learning_weight,
    is_typical,
    stratum_id,
    probability{{ uplift.matrix_columns() }}
from {{ ref('uplift', 'int_uplift__encoded') }}

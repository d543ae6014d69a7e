{{ config(materialized='view') }}
{% set shifts = {} %}
{% for row in uplift.fetch(ref('uplift', 'stg_uplift__new_date_shifts')) %}
    {% do shifts.update({row.feature_id | int: row.days_moved}) %}
{% endfor %}

select
    row_id,
    line,
    unit_id,
    cluster,
    stratum,
    {% for name in uplift.study('stg_uplift__new_study').features %}
        f{{ loop.index0 }}{{ ' - (' ~ shifts[loop.index0] ~ ') as f' ~ loop.index0 if shifts.get(loop.index0) }},
    {% endfor %}
    {% for name in uplift.study('stg_uplift__new_study').keep %}k{{ loop.index0 }}, {% endfor %}
    unit_value,
    is_eligible,
    stray
from {{ ref('uplift', 'stg_uplift__new_units') }}

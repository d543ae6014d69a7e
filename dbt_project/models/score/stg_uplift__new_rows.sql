{% set study = uplift.study('stg_uplift__new_study') %}
{% set typed = ref('uplift', 'stg_uplift__new_typed') %}
{% set kinds = uplift.column_kinds(typed) %}

with

named as (
    select
        {{ uplift.unit_columns(kinds, study) }},
        {{ uplift.stray([], kinds, study) }} as stray
    from {{ typed }}
)

select
    *,
    {{ uplift.uniform("'" ~ study.seed ~ ":draw:' || unit_id") }} as draw
from named

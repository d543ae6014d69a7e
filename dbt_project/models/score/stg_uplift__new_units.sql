{% set study = uplift.study('stg_uplift__new_study') %}
{% set typed = ref('uplift', 'stg_uplift__new_typed') %}
{% set kinds = uplift.column_kinds(typed) %}
{% set tested = [] %}
{% for name in (study.eligibility or {}).columns if kinds.get(name | lower, 'text') != 'text' %}
    {% do tested.append([name, '']) %}
{% endfor %}
{% set stored = uplift.column_kinds(uplift.raw_rows('stg_uplift__new_', study)) %}
{% set parsed = [] %}
{% for name, kind in stored.items() if kind == 'text' and kinds.get(name, 'text') != 'text' %}
    {% do parsed.append(name) %}
{% endfor %}
{{ uplift.streamed() if study.is_streamed and not parsed }}

with

named as (
    select
        {{ uplift.unit_columns(kinds, study) }},
        {% for name in study.keep %}
            {{ uplift.quote(name) if name | lower in kinds else 'cast(null as string)' }} as k{{ loop.index0 }},
        {% endfor %}
        coalesce(_uplift_eligible, false) as is_eligible,
        -- A bad value matters in a row that may be treated, or where it may be why the row is not.
        case
            when _uplift_eligible then {{ uplift.stray(tested, kinds, study) }}
            when _uplift_eligible is null then {{ uplift.stray(tested, kinds, dict(study, features=[], money={})) }}
        end as stray
    from {{ typed }}
)

select
    row_id,
    line,
    unit_id,
    cluster,
    stratum,
    {% for name in study.features %}f{{ loop.index0 }}, {% endfor %}
    {% for name in study.keep %}k{{ loop.index0 }}, {% endfor %}
    case when is_eligible then unit_value else coalesce(unit_value, 0) end as unit_value,
    is_eligible,
    stray
from named

{{ config(materialized='view') }}
{% set study = uplift.study() %}

select
    {{ uplift.run_columns(study) }},
    unit_id,
    cluster,
    arm,
    case when is_test then 'test' else 'train' end as split
    {% for outcome in study.outcomes %}
        , {{ 'uncapped_' if outcome.cap is defined and outcome.cap is not none }}y{{ loop.index0 }}
        as {{ uplift.quote(study.output_names.get(outcome.column, 'y')) }}
    {% endfor %}
    {% for feature in uplift.fetch(ref('uplift', 'int_uplift__features'), rest='order by feature_id') %}
        {% set column = ('level' if feature.kind == 'category' else 'f') ~ loop.index0 %}
        , {{ uplift.from_days(column) if feature.kind == 'date' else column }}
            as {{ uplift.quote(feature.output_name) }}
    {% endfor %}
    {% set shown = (study.features + study.outcomes | map(attribute='column') | list) | map('lower') | list %}
    {% for name in study.keep %}
        {{ ', k%d as %s' % (loop.index0, uplift.quote(study.output_names[name])) if name | lower not in shown }}
    {% endfor %}
from {{ ref('uplift', 'int_uplift__encoded') }}

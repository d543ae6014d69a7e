{% set study = uplift.study() %}
{% set kinds = uplift.column_kinds(ref('uplift', 'stg_uplift__typed')) %}
{% set features = [] %}
{% for name in study.features %}
    {% set kind = 'date' if kinds.get(name | lower) == 'date' else 'number' %}
    {% do features.append([
        loop.index0, name, study.output_names[name], 'category' if uplift.is_category(name, kinds, study) else kind
    ]) %}
{% endfor %}

{{ uplift.constants(
    {'feature_id': 'int', 'feature': 'string', 'output_name': 'string', 'kind': 'string'}, features
) }}

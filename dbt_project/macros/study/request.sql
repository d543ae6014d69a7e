{#- One row that tells the Python step where the study is: in a file, or under a host's vars.
    `key` is `source` or `score`; a model named there becomes a dependency. -#}
{% macro request(key) %}
    {%- set studies = var('uplift', {}).get('studies', {}) -%}
    {%- set name = var('uplift_study', (studies | list)[0] if studies | length == 1 else '') -%}
    {%- if execute and (studies or name) and name not in studies -%}
        {%- do exceptions.raise_compiler_error(
            "Choose a study with --vars 'uplift_study: NAME'. vars.uplift.studies has: "
            ~ (studies | list | join(', ') or 'none')
        ) -%}
    {%- endif -%}
    {%- set settings = studies.get(name, {}) -%}
    {%- set model = settings[key].get('ref') if settings.get(key) is mapping else none -%}
    {%- set is_host = project_name != 'uplift' -%}
    select
        {{ uplift.literal(name) }} as name,
        {{ uplift.literal(tojson(settings) if settings else none) }} as settings,
        {{ uplift.literal(ref(model) | string if model else none) }} as relation,
        {{ uplift.literal(none if is_host else env_var('UPLIFT_STUDY', '')) }} as study_file
{% endmacro %}

{#- One row that tells the Python step where the study is: in a file, or under a host's vars.
    `key` is `source` or `score`; a model named there becomes a dependency.
    Faults are raised when the model runs. While dbt parses, they would stop the host's other models too. -#}
{% macro request(key) %}
    {%- set studies = uplift.hosts_studies() -%}
    {%- set name = var('uplift_study', studies | first if studies | length == 1 else '') | string -%}
    {%- set settings = studies[name] if studies.get(name) is mapping else {} -%}
    {%- set source = settings[key].get('ref') if settings.get(key) is mapping else none -%}
    {%- set is_host = project_name != 'uplift' -%}
    {%- if execute and (studies or name) and name not in studies -%}
        {%- do exceptions.raise_compiler_error(
            "Choose a study with --vars 'uplift_study: NAME'. vars.uplift.studies has: "
            ~ (studies | list | join(', ') or 'none')
        ) -%}
    {%- endif -%}
    {%- if execute and is_host -%}
        {%- do uplift.refuse_changed_materializations() -%}
        {%- do uplift.refuse_jinja(settings) -%}
    {%- endif -%}
    select
        {{ uplift.literal(name) }} as name,
        {{ uplift.literal(tojson(settings) if settings else none) }} as settings,
        {{ uplift.literal(uplift.hosts_ref(source | string) | string if source and not uplift.jinja_in(source) else none) }} as relation,
        {{ uplift.literal(none if is_host else env_var('UPLIFT_STUDY', '')) }} as study_file
{% endmacro %}

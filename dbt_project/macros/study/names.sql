{#- Where this package's models go. dbt prefers a package's naming macros to the host's, so these ask
    the host first, and then keep studies apart: by schema, or within a `+schema` by table name. -#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set by_host = uplift.hosts_macro('generate_schema_name') -%}
    {%- if uplift.has_set_schema(node) -%}
        {{ return(by_host(custom_schema_name, node)) }}
    {%- endif -%}
    {%- set study = uplift.study_identifier() -%}
    {{- by_host(none, node) | trim -}}
    {{- '_uplift_' ~ study if study -}}
    {{- '__work' if not node.name.startswith('uplift__') -}}
{%- endmacro %}


{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {%- set study = uplift.study_identifier() -%}
    {{- uplift.hosts_macro('generate_alias_name')(custom_alias_name, node) | trim -}}
    {{- '__' ~ study if study and uplift.has_set_schema(node) -}}
{%- endmacro %}


{#- The host project's own macro of this name, else dbt's. -#}
{% macro hosts_macro(name) %}
    {%- set macros = context.get(project_name, {}) if project_name != 'uplift' else {} -%}
    {{ return(macros.get(name) or dbt[name]) }}
{% endmacro %}


{#- dbt itself gives every test the schema dbt_test__audit. -#}
{% macro has_set_schema(node) %}
    {{ return(node.config.get('schema') not in [none, 'dbt_test__audit']) }}
{% endmacro %}


{#- The host's study as part of a SQL name. Names that differ only by case or punctuation stay different. -#}
{% macro study_identifier() %}
    {%- set study = var('uplift_study', uplift.hosts_studies() | first | default('')) | string -%}
    {%- set plain = modules.re.sub('[^a-z0-9_]', '_', study | lower) -%}
    {{ return(plain if plain == study else plain ~ '_' ~ local_md5(study)[:6]) }}
{% endmacro %}

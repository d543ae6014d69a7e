{#- The studies under a host project's vars, by name. -#}
{% macro hosts_studies() %}
    {%- set studies = (var('uplift', none) or {}).get('studies') -%}
    {{ return(uplift.dates_as_text(studies) if studies is mapping else {}) }}
{% endmacro %}


{#- The host's `model`, or another `package.model`. dbt warns unless the ref names the host. -#}
{% macro hosts_ref(name) %}
    {%- set package, model_name = name.split('.', 1) if '.' in name else [project_name, name] -%}
    {{ return(ref(package, model_name)) }}
{% endmacro %}


{#- dbt reads an unquoted 2024-03-01 as a date, which JSON cannot hold. Keys become text too. -#}
{% macro dates_as_text(value) %}
    {%- if value is mapping -%}
        {%- set result = {} -%}
        {%- for key, item in value.items() -%}
            {%- do result.update({(tojson(key) if key is boolean else key | string): uplift.dates_as_text(item)}) -%}
        {%- endfor -%}
    {%- elif value is sequence and value is not string -%}
        {%- set result = [] -%}
        {%- for item in value -%}
            {%- do result.append(uplift.dates_as_text(item)) -%}
        {%- endfor -%}
    {%- else -%}
        {%- set result = value | string if value.isoformat is defined else value -%}
    {%- endif -%}
    {{ return(result) }}
{% endmacro %}


{#- The first Jinja expression or statement in a setting, if it has one. -#}
{% macro jinja_in(value) %}
    {%- set found = modules.re.search('[{][{].*?[}][}]|[{]%-? *(if|for|set|raw) .*?%[}]', value | string) -%}
    {{ return(found.group() if found else none) }}
{% endmacro %}


{#- dbt does not render nested vars, so a condition with Jinja in it would be compared as text. -#}
{% macro refuse_jinja(settings) %}
    {%- for key, value in settings.items() if uplift.jinja_in(value) -%}
        {%- do exceptions.raise_compiler_error(
            "The study's '" ~ key ~ "' holds " ~ uplift.jinja_in(value) ~ ", and dbt does not render Jinja under "
            ~ "vars.uplift. Write the value itself, or move that logic into the model that the study reads."
        ) -%}
    {%- endfor -%}
{% endmacro %}


{#- dbt lets a host's `+materialized` overrule even a model's own config(). Any model can be a
    table. Any other change would stop the Python models or keep stale rows. -#}
{% macro refuse_changed_materializations() %}
    {%- for node in graph.nodes.values() if node.package_name == 'uplift' and node.resource_type == 'model' -%}
        {%- set own = node.config_call_dict.get('materialized', 'table') -%}
        {%- if node.config.materialized not in [own, 'table'] -%}
            {%- set message = (
                "Your dbt_project.yml sets '+materialized: " ~ node.config.materialized ~ "' for the uplift package too, "
                ~ "but " ~ node.name ~ " must stay '" ~ own ~ "'. Under 'models:', move that line beneath '"
                ~ project_name ~ ":', so that it applies to your own models only."
            ) -%}
            {#- dbt does not print an ephemeral model's error. -#}
            {%- do log(message, info=true) if model.config.materialized == 'ephemeral' -%}
            {%- do exceptions.raise_compiler_error(message) -%}
        {%- endif -%}
    {%- endfor -%}
{% endmacro %}

{#- Applies to this package's models only. Working models stay out of the public schema, and in a
    host project each study has schemas of its own. -#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set studies = var('uplift', {}).get('studies', {}) | list -%}
    {%- set study = var('uplift_study', studies[0] if studies else '') | string -%}
    {%- set parts = [target.schema] -%}
    {%- if study -%}
        {#- Names that differ only by case or punctuation still get different schemas. -#}
        {%- set plain = modules.re.sub('[^a-z0-9_]', '_', study | lower) -%}
        {%- do parts.append('uplift_' ~ plain) -%}
        {%- do parts.append(local_md5(study)[:6]) if plain != study -%}
    {%- endif -%}
    {%- do parts.append('_work') if not node.name.startswith('uplift__') -%}
    {{ parts | join('_') }}
{%- endmacro %}

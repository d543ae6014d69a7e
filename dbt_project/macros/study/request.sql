{#- One row that tells the Python step where the study is: in a file, or under a host's vars.
    `key` is `source` or `score`; a model named there, or as a joined table or a log, becomes a dependency.
    Faults are raised when the model runs. While dbt parses, they would stop the host's other models too. -#}
{% macro request(key) %}
    {%- set studies = uplift.hosts_studies() -%}
    {%- set name = var('uplift_study', studies | first if studies | length == 1 else '') | string -%}
    {%- set settings = studies[name] if studies.get(name) is mapping else {} -%}
    {%- set sources, refs = [settings.get(key), settings.get('rounds') if key == 'source'], {} -%}
    {%- for section in ['join', 'events'] -%}
        {%- for each in ([settings[section]] if settings.get(section) is mapping else settings.get(section) or []) -%}
            {%- do sources.append(each.get('source', each) if each is mapping) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- for source in sources if source is mapping and source.get('ref') and not uplift.jinja_in(source.ref) -%}
        {%- set is_sends = source.ref | string in ['uplift__sends', 'uplift.uplift__sends'] -%}
        {%- do refs.update({source.ref | string: uplift.earlier_sends() if is_sends else uplift.hosts_ref(source.ref | string) | string}) -%}
    {%- endfor -%}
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
        {{ uplift.literal(tojson({'refs': refs, 'beside': [this.database, this.schema, this.identifier] | select | list})) }} as places,
        {{ uplift.literal(none if is_host else env_var('UPLIFT_STUDY', '')) }} as study_file
{% endmacro %}


{#- The lists that have been scored so far. A ref would make a cycle, and at first there is no table. -#}
{% macro earlier_sends() %}
    {%- set node = graph.nodes['model.uplift.uplift__sends'] if execute else none -%}
    {%- if node and adapter.get_relation(node.database, node.schema, node.alias) -%}
        {{ return(node.relation_name) }}
    {%- endif -%}
    {%- set columns = {'unit_id': 'string', 'cluster': 'string', 'best_arm': 'string', 'send_arm': 'string', 'status': 'string'} -%}
    {%- do columns.update({'salt': 'string', 'assignment_probability': 'double', 'scored_at': 'timestamp', 'assigned_at': 'timestamp'}) -%}
    {{ return('(' ~ uplift.constants(columns, []) ~ ') as no_sends') }}
{% endmacro %}

{#- `uplift run` and `uplift score` build each model once, in a database that is thrown away if anything fails.
    There, one statement does the work of dbt's side table, renames and transaction, in half the time.
    dbt_project.yml reads this folder only for such a build. -#}
{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- set relation = this.incorporate(type='table') -%}
    {%- call statement('main', language=model.language, auto_begin=false) -%}
        {%- if model.language == 'python' -%}
            {{ create_table_as(false, relation, compiled_code, 'python') }}
        {%- else -%}
            create {{ 'view' if uplift.streamed() in compiled_code else 'table' }} {{ relation }} as {{ compiled_code }}
        {%- endif -%}
    {%- endcall -%}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{% materialization view, adapter='duckdb' %}
    {%- set relation = this.incorporate(type='view') -%}
    {%- call statement('main', auto_begin=false) -%}
        create view {{ relation }} as {{ compiled_code }}
    {%- endcall -%}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

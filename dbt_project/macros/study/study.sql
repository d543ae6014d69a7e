{#- The validated study (upliftdb.study.plan). It is read from a table, so Jinja never renders its text.
    Before that table exists, as in `dbt compile`, an empty study stands in. -#}
{% macro study(model='stg_uplift__study') %}
    {%- for row in uplift.fetch(ref('uplift', model), 'plan') -%}
        {{ return(fromjson(row.plan)) }}
    {%- endfor -%}
    {{ return({
        'name': '', 'run_id': '', 'seed': 0, 'design': 'randomized', 'categories': 'native',
        'source': {'null_values': []}, 'readings': {}, 'derive': {}, 'output_names': {},
        'treatment': {'column': 'arm', 'control': '', 'arms': [], 'shares': {}, 'strata': []},
        'outcomes': [{'column': 'y'}], 'test_split': {'share': 0.3}, 'checks': {'allow': []},
        'unit_id': [], 'features': [], 'categorical': [], 'keep': [], 'baselines': [],
        'rankers': [{'name': 'auto', 'is_uplift': true}], 'amounts': [],
        'money': {'outcome_id': 0, 'value': 1}, 'sample_rows': 1,
        'audience': {'control_share': 0, 'explore_share': 0},
    }) }}
{% endmacro %}


{#- The rows of a small table, for writing SQL; none while the table does not exist. -#}
{% macro fetch(relation, columns='*', rest='') %}
    {%- if not execute or model.resource_type == 'unit_test' or load_relation(relation) is none -%}
        {{ return([]) }}
    {%- endif -%}
    {{ return(run_query('select ' ~ columns ~ ' from ' ~ relation ~ ' ' ~ rest).rows) }}
{% endmacro %}


{#- Each column's kind (whole, number, truth, date or text), by its name, in lower case unless `keep_case`. -#}
{% macro column_kinds(relation, keep_case=false) %}
    {%- set kinds = {} -%}
    {%- set patterns = {
        'whole': 'u?(tiny|small|big|huge)?int(eger)?$', 'number': 'double|float|real|decimal',
        'truth': 'bool', 'date': 'date|timestamp', 'text': '',
    } -%}
    {%- if execute and load_relation(relation) is not none -%}
        {%- for row in run_query('describe select * from ' ~ relation).rows -%}
            {%- for kind, pattern in patterns.items() if modules.re.match(pattern, row[1] | lower) -%}
                {%- do kinds.setdefault(row[0] if keep_case else row[0] | lower, kind) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endif -%}
    {{ return(kinds) }}
{% endmacro %}


{#- A small table from Jinja values. `columns` maps names to SQL types. -#}
{% macro constants(columns, rows) %}
    select * from (values
    {%- for row in rows or [[none] * columns | length] %}
        ({% for type in columns.values() -%}
            cast({{ uplift.literal(row[loop.index0]) }} as {{ type }}){{ ', ' if not loop.last }}
        {%- endfor %}){{ ',' if not loop.last }}
    {%- endfor %}
    ) as constants ({{ columns | join(', ') }})
    {{- ' where false' if not rows }}
{% endmacro %}


{#- The first two columns of every public table. -#}
{% macro run_columns(study) -%}
    {{ uplift.literal(study.name) }} as study, {{ uplift.literal(study.run_id) }} as run_id
{%- endmacro %}


{% macro number(value) -%}
    cast({{ uplift.literal(value) }} as double)
{%- endmacro %}

{#- The validated study (upliftdb.study.plan). It is read from a table, so Jinja never renders its text.
    Before that table exists, as in `dbt compile`, an empty study stands in. -#}
{% macro study(model='stg_uplift__study') %}
    {%- set relation, key = ref('uplift', model), 'uplift:%s:%s' % (model, invocation_id) -%}
    {%- for row in uplift.plan_rows(relation, key) -%}
        {{ return(fromjson(row.plan)) }}
    {%- endfor -%}
    {{ return({
        'name': '', 'run_id': '', 'seed': 0, 'design': 'randomized', 'categories': 'native',
        'source': {'null_values': []}, 'readings': {}, 'derive': {}, 'output_names': {}, 'list_names': {},
        'treatment': {'column': 'arm', 'control': '', 'arms': [], 'shares': {}, 'strata': []},
        'outcomes': [{'column': 'y'}], 'test_split': {'share': 0.3}, 'checks': {'allow': []},
        'unit_id': [], 'features': [], 'categorical': [], 'keep': [], 'baselines': [],
        'rankers': [{'name': 'auto', 'is_uplift': true}], 'amounts': [], 'caps': [], 'guardrails': [],
        'money': {'outcome_id': 0, 'value': 1}, 'sample_rows': 1,
        'audience': {'control_share': 0, 'explore_share': 0},
    }) }}
{% endmacro %}


{#- Most models ask for the study, so it is fetched once, and kept in `graph`, which they all share. -#}
{% macro plan_rows(relation, key) %}
    {%- if not execute or model.resource_type == 'unit_test' %}{{ return([]) }}{% endif -%}
    {%- do graph.update({key: graph.get(key) or uplift.fetch(relation, 'plan')}) -%}
    {{ return(graph[key]) }}
{% endmacro %}


{#- The rows of a small table, for writing SQL; none while the table does not exist. `relation` may be
    a subquery, as text. -#}
{% macro fetch(relation, columns='*', rest='') %}
    {%- if not execute or model.resource_type == 'unit_test' or not uplift.exists(relation) -%}
        {{ return([]) }}
    {%- endif -%}
    {{ return(run_query('select ' ~ columns ~ ' from ' ~ relation ~ ' ' ~ rest).rows) }}
{% endmacro %}


{% macro exists(relation) %}
    {{ return(execute and (relation is string or load_relation(relation) is not none)) }}
{% endmacro %}


{#- Each column's kind (whole, number, truth, date or text), by its name, in lower case unless `keep_case`.
    With `zones`, a time that has a zone is an instant. -#}
{% macro column_kinds(relation, keep_case=false, zones=false) %}
    {%- set kinds = {} -%}
    {%- set patterns = {
        'whole': 'u?(tiny|small|big|huge)?int(eger)?$', 'number': 'double|float|real|decimal',
        'instant': ('timestamp$' if target.type == 'spark' else 'timestamp with') if zones else '$^',
        'truth': 'bool', 'date': 'date|timestamp', 'text': '',
    } -%}
    {%- if uplift.exists(relation) -%}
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


{#- The treated arms' ids, from 1. A unit's row has a column for each wherever it is decided on. -#}
{% macro arm_ids() %}
    {%- set arms = uplift.fetch(ref('uplift', 'int_uplift__arms'), 'arm_id', 'where arm_id > 0') -%}
    {{ return(range(1, [arms | length, 1] | max + 1) | list) }}
{% endmacro %}


{#- Doubles are fetched as text, which keeps every digit. -#}
{% macro as_strings(columns) -%}
    {%- for column in columns %}cast({{ column }} as string) as {{ column }}{{ ', ' if not loop.last }}{% endfor -%}
{%- endmacro %}


{#- Marks a table that is quicker to work out again than to store. A scratch build makes it a view. -#}
{% macro streamed() -%}
    /* streamed */
{%- endmacro %}


{#- A source's rows. The step that loads it may give a query that reads them where they lie. -#}
{% macro loaded_rows(loaded) %}
    {%- if '_uplift_query' in uplift.column_kinds(loaded) %}
    {{ uplift.fetch(loaded)[0][0] }}
    {%- else %}
    select * from {{ loaded }}
    {%- endif %}
{% endmacro %}

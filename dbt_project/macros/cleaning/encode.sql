{#- `relation` with each feature as a number, v0, v1, ...: a category's is its level's code, NULL if
    training never saw the level. `spellings` maps each spelling in `relation` to its level; its `carried`
    columns come too, numbered likewise. -#}
{% macro encode(relation, spellings, carried=['level', 'level_key']) %}
    {%- set features = uplift.fetch(ref('uplift', 'int_uplift__features'), rest='order by feature_id') -%}
    select
        units.*
        {%- for feature in features %},
        {%- if feature.kind == 'category' %}
        {%- set at = loop.index0 %}
        cast(s{{ at }}.code as double) as v{{ at }}
        {%- for column in carried %}, s{{ at }}.{{ column }} as {{ column }}{{ at }}{% endfor %}
        {%- else %}
        units.f{{ loop.index0 }} as v{{ loop.index0 }}
        {%- endif %}
        {%- endfor %}
    from {{ relation }} as units
    {%- for feature in features %}{% if feature.kind == 'category' %}
    left join (select * from {{ spellings }} where feature_id = {{ loop.index0 }}) as s{{ loop.index0 }}
        on units.f{{ loop.index0 }} = s{{ loop.index0 }}.spelling
    {%- endif %}{% endfor %}
{% endmacro %}


{#- Each spelling of each category in `relation`, with its rows and those that meet `is_training`. -#}
{% macro count_spellings(relation, is_training='false') %}
    {%- set ids, columns = [], [] -%}
    {%- for feature in uplift.fetch(ref('uplift', 'int_uplift__features'), rest="where kind = 'category'") -%}
        {%- do ids.append(feature.feature_id) %}{% do columns.append('f' ~ feature.feature_id) -%}
    {%- endfor -%}
    select
        feature_id,
        spelling,
        {{ uplift.label_key('spelling') }} as level_key,
        count(*) as n,
        count(*) filter (where is_training) as n_training
    from (
        select
            {{ is_training }} as is_training,
            {{ uplift.stack('position', {'feature_id': ids or [0], 'spelling': columns or ['cast(null as string)']}) }}
        from {{ relation }}
        {{ 'where false' if not columns }}
    ) as cells
    where spelling is not null
    group by feature_id, spelling
{% endmacro %}


{#- The learners' columns x0, x1, ..., each after a comma, over an encoded relation. -#}
{% macro matrix_columns() %}
    {%- for column in uplift.fetch(ref('uplift', 'int_uplift__matrix_columns'), rest='order by position') %},
    cast(v{{ column.feature_id }}{{ ' = ' ~ column.code if column.code is not none }} as double) as x{{ loop.index0 }}
    {%- endfor %}
{% endmacro %}


{#- The rows of an encoded relation, once for each feature: `carried`, feature_id, band and value.
    A missing value's band is -1. -#}
{% macro feature_rows(relation, carried) %}
    {%- set limits, bands, values = {}, [], [] -%}
    {%- for row in uplift.fetch(
        ref('uplift', 'int_uplift__bands'),
        'feature_id, band, cast(up_to as string) as up_to',
        'where up_to is not null order by feature_id, band'
    ) -%}
        {%- do limits.setdefault(row.feature_id | int, []).append(row.up_to) -%}
    {%- endfor -%}
    {%- for feature in uplift.fetch(ref('uplift', 'int_uplift__features'), rest='order by feature_id') -%}
        {%- set at = loop.index0 -%}
        {%- set band -%}
            case when f{{ at }} is null then -1
            {%- if feature.kind == 'category' %}
                when v{{ at }} < {{ uplift.other_band() }} then cast(v{{ at }} as int) else {{ uplift.other_band() }}
            {%- else %}
                {%- for limit in limits.get(at, []) %} when v{{ at }} <= cast('{{ limit }}' as double) then {{ loop.index0 }}
                {%- endfor %} else {{ limits.get(at, []) | length }}
            {%- endif %} end
        {%- endset -%}
        {%- do bands.append(band) %}{% do values.append('v' ~ at) -%}
    {%- endfor -%}
    select
        {{ carried | join(', ') }},
        {{ uplift.stack('feature_id', {'band': bands or [0], 'value': values or ['0e0']}) }}
    from {{ relation }}
    {{ 'where false' if not bands }}
{% endmacro %}


{#- A category's commonest levels each have a band, and the rest share this one. -#}
{% macro other_band() %}{{ return(50) }}{% endmacro %}

{#- The start of the exported query: CTEs that read a user's typed columns from `uplift_source`, and end with
    `units`, laid out as stg_uplift__new_rows is. They use only SQL that other warehouses have. -#}
{% macro exported_units(study) %}
    {%- set profile, kinds = {}, uplift.column_kinds(ref('uplift', 'stg_uplift__new_typed')) -%}
    {%- for row in uplift.fetch(ref('uplift', 'stg_uplift__columns')) %}{% do profile.update({row.column_name | lower: row}) %}{% endfor -%}
    {%- set features = uplift.fetch(ref('uplift', 'int_uplift__features'), rest='order by feature_id') -%}
    {%- set dates = features | selectattr('kind', 'eq', 'date') | map(attribute='feature_id') | list -%}
    {%- set spans = uplift.inlined(ref('uplift', 'int_uplift__date_spans'), {
        'feature_id': 'int', 'n': 'bigint', 'p10': 'double', 'p50': 'double', 'p90': 'double', 'latest': 'double',
    }) -%}
    {%- set moves = uplift.date_moves('named', 'study_dates') -%}
    {%- set export, reading = study.export, dict(study, source=dict(study.source, null_values=[])) -%}
    step_0 as (
        select
            {%- for name in export.columns %}
            {%- set row, text = profile.get(name | lower), 'trim(cast(' ~ uplift.quote(name) ~ ' as string))' %}
            {%- set kind = row.kind if row else 'text' if name in export.labels else 'whole' %}
            {%- set text = uplift.without_point_zero(text) if study.source.null_values and kind == 'number' else text %}
            {{ uplift.typed(uplift.quote(name), 'text' if kind == 'truth' else kind, text, row if kind == 'truth', study) }}
                as {{ uplift.quote(name) }},
            {%- endfor %}
            {%- for name in export.columns if name in export.labels %}
            {{ uplift.without_point_zero('trim(cast(' ~ uplift.quote(name) ~ ' as string))') }}
                as {{ uplift.quote('_uplift_text_' ~ name | lower) }},
            {%- endfor %}
            {{ '0' if study.unit_id else 'row_number() over (order by (select 1))' }} as _uplift_row,
            0 as _uplift_line
        from uplift_source
    ),
    {%- for name, sql in export.derive.items() %}

    step_{{ loop.index }} as (
        select *, (
            {{ sql }}
        ) as {{ uplift.quote(name) }}
        from step_{{ loop.index0 }}
    ),
    {%- endfor %}

    {#- Here a column has its text beside it only if it is a label. #}
    {%- set exported_kinds = {} %}
    {%- for name, kind in kinds.items() if not name.startswith('_uplift_') %}
        {#- A warehouse may hold whole numbers as decimals. #}
        {%- do exported_kinds.update({name: 'number' if kind == 'whole' else kind}) %}
    {% endfor %}
    {%- for name in export.columns if name in export.labels %}
        {%- do exported_kinds.setdefault(name | lower, 'text') %}
        {%- do exported_kinds.update({'_uplift_text_' ~ name | lower: 'text'}) %}
    {%- endfor %}

    named as (
        select
            {{ uplift.unit_columns(exported_kinds, study) }},
            coalesce(cast((
                {{ export.eligible }}
            ) as boolean), false) as is_eligible
        from step_{{ export.derive | length }}
    ),
    {%- if dates and study.assigned_at %}

    campaign_time as ({{ uplift.inlined(ref('uplift', 'int_uplift__campaign_time'), {'typical_day': 'double'}) }}),
    {%- elif dates and not export.days_moved %}

    study_dates as ({{ spans }}),

    moves as ({{ moves }}),
    {%- endif %}

    units as (
        select
            0 as row_id,
            unit_id,
            cluster,
            stratum,
            {%- for feature in features %}
            {%- set at = loop.index0 %}
            {%- if feature.kind == 'category' %}
            lower(f{{ at }}) as f{{ at }},
            {%- elif feature.kind == 'date' and export.days_moved %}
            f{{ at }} - ({{ export.days_moved }}) as f{{ at }},
            {%- elif feature.kind == 'date' %}
            f{{ at }} - (select coalesce(max(days), 0) from moves where is_clear and feature_id = {{ at }}) as f{{ at }},
            {%- else %}
            f{{ at }},
            {%- endif %}
            {%- endfor %}
            unit_value,
            is_eligible,
            {{ '(select count(*) from moves where is_unclear) > 0' if dates and not export.days_moved else 'false' }}
                or (is_eligible and unit_value is null) as cannot_be_scored
        from named
    )
{% endmacro %}


{#- A warehouse may hold the id 1001, or the level 7, as a decimal. -#}
{% macro without_point_zero(text) -%}
    case
        when {{ text }} like '%.0' and {{ text }} not like '%.%.0' and lower({{ text }}) = upper({{ text }})
            then substr({{ text }}, 1, length({{ text }}) - 2)
        else {{ text }}
    end
{%- endmacro %}


{#- CTEs that end with `spellings`, laid out as int_uplift__new_spellings is, for the categories of `units`. -#}
{% macro exported_spellings(ranges) %}
    {%- set spellings = ref('uplift', 'int_uplift__spellings') -%}
    {%- set known -%}
        (
            with coded as (select * from {{ spellings }} where code is not null)
            select feature_id, spelling, level_key, code from coded
            union
            select feature_id, level_key, level_key, code from coded
            union
            -- Yes, TRUE and 1 are one level.
            select feature_id, word, min(level_key), min(code)
            from coded
            inner join (select unnest(['true', 'false', 'yes', 'no', 'y', 'n', 't', 'f', '1', '0']) as word) as words
                on {{ uplift.truth_value('word') }} = {{ uplift.truth_value('level_key') }}
            group by feature_id, word
            having count(distinct code) = 1
        ) as known
    {%- endset -%}
    {%- set rows = [] -%}
    {%- for row in uplift.fetch(known, rest='order by all') %}{% do rows.append(row | list) %}{% endfor -%}
    study_levels as (
        select feature_id, lower(spelling) as spelling, min(level_key) as level_key, min(code) as code
        from ({{ uplift.plain_rows({'feature_id': 'int', 'spelling': 'string', 'level_key': 'string', 'code': 'int'}, rows) }}) as known
        group by feature_id, lower(spelling)
    ),

    counted_levels as (
        {%- for feature in uplift.fetch(ref('uplift', 'int_uplift__features'), 'feature_id', "where kind = 'category'") %}
        select {{ feature.feature_id }} as feature_id, f{{ feature.feature_id }} as spelling, count(case when is_eligible then 1 end) as n
        from units
        group by f{{ feature.feature_id }}
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    ),

    matched_levels as (
        select counted.feature_id, counted.spelling, n, code, coalesce(level_key, counted.spelling) as level_key
        from counted_levels as counted
        left join study_levels as known on counted.feature_id = known.feature_id and counted.spelling = known.spelling
    ),

    spellings as (
        select matched_levels.*, code is null and {{ uplift.is_new_level('n', 'n_eligible', ranges) }} as is_new_kind
        from matched_levels
        cross join limits
    )
{% endmacro %}

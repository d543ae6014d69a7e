{#- How the ids and labels of `source` are written, and what a spreadsheet has done to them. For new rows,
    `trained` has the same for the training data, whose columns are the ones looked at. -#}
{% macro profile_codes(source, profile, study, trained=none) %}
    {%- set kinds, ids = uplift.column_kinds(source), (study.unit_id + [study.cluster or '']) | map('lower') | list -%}
    {%- set typed = uplift.fetch(profile, 'lower(column_name) as name', "where kind != 'text'") | map(attribute='name') | list -%}
    {%- set known = uplift.fetch(trained, 'column_name', 'where n_padded > 0') | map(attribute='column_name') | list if trained -%}
    {%- set columns = {'column_name': [], 'is_id': [], 'is_float': [], 'cell': []} -%}
    {%- for name, kind in kinds.items() if not name.startswith('_uplift_') -%}
        {%- if (name in ids and kind != 'whole') or (name in known if trained else kind == 'text' and name not in typed) -%}
            {%- do columns.column_name.append(uplift.literal(name)) -%}
            {%- do columns.is_id.append('true' if name in ids else 'false') -%}
            {%- do columns.is_float.append('true' if kind == 'number' else 'false') -%}
            {%- do columns.cell.append(uplift.as_text(uplift.quote(name), kind)) -%}
        {%- endif -%}
    {%- endfor -%}
    with

    cells as (
        select _uplift_line as line, {{ uplift.stack('position', columns if columns.cell else {
            'column_name': ["''"], 'is_id': ['false'], 'is_float': ['false'], 'cell': ["''"]
        }) }}
        from {{ source }}
        {{ 'where false' if not columns.cell }}
    ),

    numeric_cells as (
        select
            *,
            length({{ uplift.extract_group('cell', '^(\\d+)(?:\\.0+)?$') }}) as n_digits,
            {{ uplift.matches('cell', '^\\d(?:[.,]\\d+)?[eE]\\+\\d+$|^\\d{1,3}(?:,\\d{3})+$') }}
            or (is_float and abs(try_cast(cell as double)) > 9e15) as is_reformatted
        from cells
        where cell >= '0' and cell < ':'
    ),

    shapes as (
        select
            column_name,
            count(*) filter (where n_digits > 1 and cell like '0%') as n_padded,
            min(n_digits) filter (where n_digits > 0) as shortest,
            max(n_digits) as longest,
            -- 1001.0 is 1001, unless 1001.5 is an id too.
            bool_or(is_id and n_digits between 1 and length(cell) - 1)
            and not bool_or(n_digits = 0 and {{ uplift.matches('cell', '^\\d+\\.\\d+$') }}) as has_decimal_zeros,
            min_by(cell, line) filter (where is_id and is_reformatted and not {{ uplift.is_exact_power('cell') }}) as damaged,
            bool_or(is_id and {{ uplift.is_exact_power('cell') }}) as has_powers
        from numeric_cells
        group by column_name
    ),

    compared as (
        select
            shapes.*,
            {%- if trained %}
            trained.n_padded > 0 and shapes.shortest < trained.shortest
            and (shapes.n_padded = 0 or trained.shortest = trained.longest) as has_lost_zeros,
            case when trained.shortest = trained.longest then trained.longest end as width
            {%- else %}
            false as has_lost_zeros,
            cast(null as int) as width
            {%- endif %}
        from shapes
        {%- if trained %}
        left join {{ trained }} as trained using (column_name)
        {%- endif %}
    )

    select
        column_name,
        n_padded,
        shortest,
        longest,
        has_decimal_zeros,
        has_powers,
        case when has_lost_zeros then width end as padded_to,
        case
            when damaged is not null
                then printf(
                    {{ uplift.literal("Column '%s' has ids that were saved as numbers, such as '%s', so no CRM would match "
                        ~ 'them. Export the file again with that column as text, and do not save it from a spreadsheet.') }},
                    column_name, damaged
                )
            when has_lost_zeros and width is null
                then printf(
                    {{ uplift.literal("Column '%s' had leading zeros in the study's data, and has lost them. "
                        ~ 'Export the file again with that column as text.') }},
                    column_name
                )
        end as problem
    from compared
{% endmacro %}


{#- R writes 100000 as 1e+05, because that is shorter and loses nothing. -#}
{% macro is_exact_power(text) -%}
    ({{ uplift.matches(text, '^\\d(?:\\.\\d+)?e\\+(?:0\\d|1[0-4])$') }} and length({{ text }}) <= try_cast(right({{ text }}, 2) as int))
{%- endmacro %}


{#- `text` as the CRM has it, by its column's row of `profile_codes`. -#}
{% macro restored(text, code) -%}
    {%- if code and code.has_decimal_zeros -%}
        {%- set text = 'coalesce(nullif(' ~ uplift.extract_group(text, '^(\\d+)\\.0+$') ~ ", ''), " ~ text ~ ')' -%}
    {%- endif -%}
    {%- if code and code.has_powers -%}
        {%- set whole = 'cast(cast(cast(' ~ text ~ ' as double) as bigint) as string)' -%}
        {%- set text = 'case when ' ~ uplift.is_exact_power(text) ~ ' then ' ~ whole ~ ' else ' ~ text ~ ' end' -%}
    {%- endif -%}
    {%- if code and code.padded_to -%}
        case
            when {{ uplift.matches(text, '^\\d{1,' ~ code.padded_to ~ '}$') }} then lpad({{ text }}, {{ code.padded_to }}, '0')
            else {{ text }}
        end
    {%- else -%}
        {{ text }}
    {%- endif -%}
{%- endmacro %}

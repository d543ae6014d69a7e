{#- How to read each column of `source` that the study types (upliftdb.study.plan has the readings).
    For new rows, `trained` is the training data's profile: its kinds hold. -#}
{% macro profile_columns(source, study, trained=none) %}
    {%- set names, columns = [], [] -%}
    {%- set kinds = uplift.column_kinds(source, keep_case=true) -%}
    {%- set labels = uplift.fetch(trained, 'column_name', "where kind = 'text'") | map(attribute='column_name') | list if trained else [] -%}
    {%- for name, kind in kinds.items() if name | lower in study.readings -%}
        {%- set is_examined = kind == 'text' and not (name in labels and study.readings[name | lower] == 'feature') -%}
        {%- do columns.append([names | length if is_examined else none, name, study.readings[name | lower], kind]) -%}
        {%- do names.append(name) if is_examined -%}
    {%- endfor -%}
    with

    wanted as (
        {{ uplift.constants(
            {'column_id': 'int', 'column_name': 'string', 'reading': 'string', 'stored_kind': 'string'},
            columns
        ) }}
    ),

    shapes as ({{ uplift.count_shapes(source, names, study) }}),

    counts as (
        select
            column_name,
            reading,
            stored_kind,
            {%- for shape in [
                'bit', 'whole', 'code', 'amount', 'dot', 'comma', 'dot_or_thousand', 'comma_or_thousand',
                'truth', 'date', 'dmy', 'mdy', 'dmy_or_mdy', 'odd_sign',
            ] %}
            sum(case when shape = '{{ shape }}' then n else 0 end) as n_{{ shape }},
            {%- endfor %}
            sum(case when shape != 'missing' then n else 0 end) as n_known,
            sum(case when is_plain then n else 0 end) as n_plain,
            max(cell) filter (where shape like '%_or_%' and shape != 'word') as example,
            min(cell) filter (where shape = 'word') as word,
            count(*) filter (where shape = 'odd_sign') as n_odd_values,
            min(cell) filter (where shape = 'odd_sign') as odd_example,
            coalesce(bool_or(
                shape = 'dmy_or_mdy'
                and try_cast({{ uplift.extract_group('cell', '^(\\d+)') }} as int)
                != try_cast({{ uplift.extract_group('cell', '^\\d+\\D(\\d+)') }} as int)
            ), false) as order_matters
        from wanted
        left join shapes using (column_id)
        group by column_name, reading, stored_kind
    ),

    evidence as (
        select
            *,
            n_bit + n_whole + n_code + n_amount + n_dot + n_comma + n_dot_or_thousand + n_comma_or_thousand
                as n_numbers,
            n_date + n_dmy + n_mdy + n_dmy_or_mdy as n_dates,
            -- The share of values that must fit a type for the column to take it.
            case when reading in ('lossless', 'kept') then n_known else floor(n_known / 2) + 1 end as needed,
            bool_or(2 * (n_dot + n_dot_or_thousand + n_whole + n_bit) > n_known and n_dot > n_comma) over () as has_dots,
            bool_or(2 * (n_comma + n_comma_or_thousand + n_whole + n_bit) > n_known and n_comma > n_dot) over () as has_commas,
            sum(sign(n_dmy - n_mdy)) over () as dmy_elsewhere
        from counts
    ),

    decided as (
        select
            evidence.*,
            coalesce({% if trained %}case
                -- A column in the study's SQL that was blank, or 0 and 1, may now hold dates or words.
                when reading != 'lossless' or trained.kind not in ('whole', 'number') then trained.kind
                when stored_kind != 'date' and (n_numbers > 0 or n_known = 0) then trained.kind
            end, {% endif %}case
                when stored_kind != 'text' then stored_kind
                when n_truth > 0 and n_truth + n_bit = n_known then 'truth'
                when reading = 'number' and n_truth > 0 and n_truth + n_bit >= needed then 'truth'
                when reading in ('lossless', 'kept') and n_code > 0 then 'text'
                when n_known > 0 and n_bit + n_whole = n_known then 'whole'
                when reading = 'number' or n_known = 0 or n_numbers >= needed then 'number'
                when n_dates >= needed then 'date'
                else 'text'
            end) as kind,
            coalesce({{ uplift.literal(study.source.decimal) }}, case
                when n_dot != n_comma then case when n_dot > n_comma then '.' else ',' end
                when n_dot_or_thousand + n_comma_or_thousand = 0 then '.'
                when has_commas != has_dots then case when has_dots then '.' else ',' end
                -- A program that writes 1.410 for a decimal would not write 617 beside it.
                when
                    n_comma_or_thousand + n_whole + n_bit = 0 and not has_commas and format.decimal_mark = '.'
                    {{- " and coalesce(trained.decimal_mark, '.') = '.'" if trained }}
                    then '.'
            end) as decimal_mark,
            coalesce({{ uplift.literal(study.source.date_order) }}, case
                when n_dmy != n_mdy then case when n_dmy > n_mdy then 'dmy' else 'mdy' end
                when dmy_elsewhere != 0 then case when dmy_elsewhere > 0 then 'dmy' else 'mdy' end
            end) as date_order
        from evidence
        cross join (select (select _uplift_decimal from {{ source }} limit 1) as decimal_mark) as format
        {% if trained %}left join {{ trained }} as trained using (column_name){% endif %}
    )

    select
        column_name,
        case
            when reading = 'kept' and (decimal_mark is null or (order_matters and date_order is null)) then 'text'
            when kind = 'whole' and n_bit + n_whole + n_truth < n_known then 'number'
            else kind
        end as kind,
        decimal_mark,
        date_order,
        n_plain = n_numbers and coalesce(decimal_mark, '.') = '.' as is_plain,
        -- How a spreadsheet may return a column of 1 and 0, and one of dates.
        n_truth > 0 and n_truth + n_bit = n_known as is_yes_or_no,
        (n_numbers > 0 and n_dates = 0) or stored_kind in ('whole', 'number') as is_serial,
        n_dot + n_comma + n_dot_or_thousand + n_comma_or_thousand > 0 as has_marks,
        case
            when reading = 'kept' then null
            -- As text, the dates in `where` would compare by their spelling.
            when reading = 'lossless' and kind = 'text' and 2 * n_dates > n_known
                then printf(
                    {{ uplift.literal("Column '%s' holds dates, and also '%s'. Correct that, or add it to source.null_values.") }},
                    column_name, coalesce(word, 'numbers')
                )
            when kind in ('whole', 'number') and decimal_mark is null
                then printf(
                    {{ uplift.literal("In column '%s', '%s' could be a decimal or thousands. "
                        ~ ('Set --decimal, or source.decimal,' if trained else 'Set source.decimal') ~ ' to "." or ",".') }},
                    column_name, example
                )
            when kind = 'date' and order_matters and date_order is null
                then printf(
                    {{ uplift.literal("In column '%s', '%s' could be day or month first. "
                        ~ ('Set --date-order, or source.date_order,' if trained else 'Set source.date_order') ~ ' to dmy or mdy.') }},
                    column_name, example
                )
            when reading = 'feature' and kind = 'text' and 2 * n_odd_sign > n_known and n_odd_values >= 20 and {{ 'false' if trained else 'true' }}
                then printf(
                    {{ uplift.literal("Column '%s' holds numbers with an unknown sign, such as '%s'. If the file has another "
                        ~ 'encoding, set source.encoding, as to cp932 or gbk. Otherwise derive the number, or list the '
                        ~ 'column under categorical.') }},
                    column_name, odd_example
                )
        end as problem
    from decided
{% endmacro %}

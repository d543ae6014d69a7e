{#- Whether a cell spells "missing". More spellings do in a number, and fewer in a `label`, where
    NA may be a country and None an offer; a `name` (an arm, a cluster) is in between. -#}
{% macro is_missing(text, study, role='number') -%}
    {%- set words = ['', 'null', '(null)', 'n/a', '#n/a', 'nan', '<na>', '\\n', '(blank)'] -%}
    {%- do words.append('na') if role != 'label' -%}
    {%- do words.extend([
        'none', 'nil', 'nat', 'n.a.', 'missing', '-', '--', '–', '—', '.', '?', '#null!',
    ]) if role == 'number' -%}
    {%- for word in study.source.null_values %}{% do words.append(word | lower) %}{% endfor -%}
    ({{ text }} is null or lower({{ text }}) in (
        {%- for word in words %}{{ uplift.literal(word) }}{{ ', ' if not loop.last }}{% endfor -%}
    ))
{%- endmacro %}


{% macro unless_missing(text, study, role) -%}
    case when not {{ uplift.is_missing(text, study, role) }} then {{ text }} end
{%- endmacro %}


{% macro truth_value(text) -%}
    case
        when lower({{ text }}) in ('true', 'yes', 'y', 't', '1', '1.0', 'はい', '是') then true
        when lower({{ text }}) in ('false', 'no', 'n', 'f', '0', '0.0', 'いいえ', '否') then false
    end
{%- endmacro %}


{#- Labels match whatever their case, width and spacing, and 1.0 is 1. -#}
{% macro label_key(text) -%}
    {#- A Mac may write é as e and an accent. Spark has no function for that. -#}
    {%- set text = text if target.type == 'spark' else 'nfc_normalize(cast(' ~ text ~ ' as string))' -%}
    {%- set narrow -%}
        case when {{ uplift.matches(text, '[０-ｚ]') }} then translate(
            lower({{ text }}),
            '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ',
            '0123456789abcdefghijklmnopqrstuvwxyz'
        ) else lower({{ text }}) end
    {%- endset -%}
    {%- set spaced = 'trim(' ~ uplift.replace_all(narrow, '[\\s\u00a0\u3000]+', ' ') ~ ')' -%}
    coalesce(nullif({{ uplift.extract_group(spaced, '^(-?\\d+)\\.0+$') }}, ''), {{ spaced }})
{%- endmacro %}


{#- For the labels that a study names, where YAML or an export may have turned No into false or 0. -#}
{% macro meaning_key(text) -%}
    case
        when lower(trim({{ text }})) in ('true', 'yes', 'on') then '1'
        when lower(trim({{ text }})) in ('false', 'no', 'off') then '0'
        -- A send list's CSV keeps a spreadsheet from running a label such as +10% by a leading apostrophe.
        else {{ uplift.label_key(uplift.replace_all(text, "^'")) }}
    end
{%- endmacro %}

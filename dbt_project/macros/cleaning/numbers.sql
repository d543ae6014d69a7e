{#- A finite number as a program writes it. DuckDB alone would read 18_24, and Spark 5d. -#}
{% macro plain_number(text) -%}
    case
        when abs(try_cast({{ text }} as double)) < 1e300 and instr({{ text }}, '_') = 0
            and right({{ text }}, 1) <= '9'
            then try_cast({{ text }} as double)
    end
{%- endmacro %}


{#- A number as a person writes it, less its currency, percent sign, brackets and wide digits. -#}
{% macro bare_number(text) -%}
    {%- set narrow = 'translate(' ~ text ~ ", '０１２３４５６７８９．，－−＋％’\u00a0\u202f', "
        ~ uplift.literal("0123456789.,--+%'  ") ~ ')' -%}
    {%- set signs = '(?:(?:US|R|A|C)?\\$|[€£¥￥₹₩₽₺円元원]|zł|Kč|kr'
        ~ '|USD|EUR|GBP|JPY|CHF|CNY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN)' -%}
    {%- set unsigned = uplift.replace_all(narrow, ' ?' ~ signs ~ ' ?| ?%$') -%}
    case
        when {{ unsigned }} like '(%)' then '-' || {{ uplift.replace_all(unsigned, '^\\(|\\)$') }}
        else {{ unsigned }}
    end
{%- endmacro %}


{#- Whether a bare number is well formed when `mark` is the decimal mark. -#}
{% macro fits_mark(bare, mark) -%}
    {%- set group = "[, ']" if mark == '.' else "[. ']" -%}
    {%- set whole = '(?:[1-9]\\d{0,2}(?:,\\d{2})*(?:' ~ group ~ '\\d{3})+|\\d+)' -%}
    {{ uplift.matches(bare, (
        '^[-+]?(?:' ~ whole ~ '(?:[' ~ mark ~ ']\\d*)?|[' ~ mark ~ ']\\d+)(?:[eE][-+]?\\d{1,2})?$'
    )) }}
{%- endmacro %}


{#- `is_plain` says that the column has no number that needs more than a cast. -#}
{% macro number_value(text, mark='.', is_plain=false) -%}
    {%- if is_plain -%}
        {{ uplift.plain_number(text) }}
    {%- else -%}
        {%- set bare = uplift.bare_number(text) -%}
        {%- set digits = uplift.replace_all(bare, "[, ']" if mark == '.' else "[. ']") -%}
        coalesce(
            {{ uplift.plain_number(text) ~ ',' if mark == '.' }}
            case
                when {{ uplift.fits_mark(bare, mark) }}
                    then try_cast(replace({{ digits }}, ',', '.') as double)
                    / case when right({{ text }}, 1) in ('%', '％') then 100 else 1 end
            end
        )
    {%- endif -%}
{%- endmacro %}


{% macro number_text(value) -%}
    {{ uplift.replace_all('cast(' ~ value ~ ' as string)', '\\.0$') }}
{%- endmacro %}

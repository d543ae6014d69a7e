{#- Names and text from users reach SQL only through `quote` and `literal`. Plain conditions stand
    in for adapter.dispatch in these one-line macros, which run thousands of times in a wide study. -#}
{% macro quote(name) -%}
    {%- set mark = '`' if target.type == 'spark' else '"' -%}
    {{ mark ~ name | replace(mark, mark ~ mark) ~ mark }}
{%- endmacro %}


{% macro literal(text) -%}
    {%- if text is none or text is undefined -%}
        cast(null as string)
    {%- elif target.type == 'spark' -%}
        '{{ text | string | replace('\\', '\\\\') | replace("'", "\\'") }}'
    {%- else -%}
        '{{ text | string | replace("'", "''") }}'
    {%- endif -%}
{%- endmacro %}


{#- A study's own SQL, in which "a" is a column. dbt-spark turns ANSI mode off, and Spark would then
    take it for text and say nothing. Strings, comments and backquoted names are passed over. -#}
{% macro users_sql(sql) -%}
    {%- set pattern = "('(?:[^'\\\\]|\\\\.)*'|`[^`]*`|--.*|/\\*[\\s\\S]*?\\*/|" ~ '"(?:[^"]|"")*")' -%}
    {%- for part in modules.re.split(pattern, sql) -%}
        {%- set is_name = target.type == 'spark' and loop.index is even and part.startswith('"') -%}
        {{ uplift.quote(part[1:-1] | replace('""', '"')) if is_name else part }}
    {%- endfor -%}
{%- endmacro %}


{% macro matches(text, pattern) -%}
    {{ 'regexp_like' if target.type == 'spark' else 'regexp_matches' -}}
    ({{ text }}, {{ uplift.literal(pattern) }})
{%- endmacro %}


{% macro replace_all(text, pattern, replacement='') -%}
    regexp_replace({{ text }}, {{ uplift.literal(pattern) }}, '{{ replacement }}'
    {{- ", 'g'" if target.type != 'spark' }})
{%- endmacro %}


{% macro extract_group(text, pattern, group=1) -%}
    regexp_extract({{ text }}, {{ uplift.literal(pattern) }}, {{ group }})
{%- endmacro %}


{#- 60 bits of an MD5, from its hex digit `start` on. -#}
{% macro hash_bits(digest, start=1) -%}
    {%- if target.type == 'spark' -%}
        cast(conv(substr({{ digest }}, {{ start }}, 15), 16, 10) as bigint)
    {%- else -%}
        cast('0x' || substr({{ digest }}, {{ start }}, 15) as bigint)
    {%- endif -%}
{%- endmacro %}


{#- Uniform on [0, 1), and the same for the same text on any engine. -#}
{% macro uniform(text) -%}
    ({{ uplift.hash_bits('md5(' ~ text ~ ')') }} % 1000000000000000 / 1e15)
{%- endmacro %}


{% macro joined(text, separator, order) -%}
    {%- if target.type == 'spark' -%}
        listagg({{ text }}, '{{ separator }}') within group (order by {{ order }})
    {%- else -%}
        string_agg({{ text }}, '{{ separator }}' order by {{ order }})
    {%- endif -%}
{%- endmacro %}

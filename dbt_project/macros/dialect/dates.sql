{% macro microseconds(moment) -%}
    {{ 'unix_micros' if target.type == 'spark' else 'epoch_us' }}({{ moment }})
{%- endmacro %}


{#- Learners see a date as the days since 1970. -#}
{% macro to_days(moment) -%}
    ({{ uplift.microseconds(moment) }} / 864e8)
{%- endmacro %}


{% macro from_days(days) -%}
    {{ 'timestamp_micros' if target.type == 'spark' else 'make_timestamp' -}}
    (cast(round({{ days }} * 864e8) as bigint))
{%- endmacro %}


{#- What the clocks of `zone`, or UTC's, show at an instant, which may be given as text. -#}
{% macro on_clock(instant, zone, is_text=false) -%}
    {%- if is_text and target.type == 'spark' -%}
        {#- Spark reads a zone only after seconds. -#}
        {%- set instant = "regexp_replace(%s, '^(.{11}[0-9]+:[0-9]+) ?([-+A-Z])', '$1:00$2')" % instant -%}
    {%- endif -%}
    {%- set instant = 'try_cast(%s as %s)' % (instant, 'timestamp' if target.type == 'spark' else 'timestamptz') -%}
    {%- if not zone -%}
        {{ uplift.microseconds(instant) }}
    {%- elif target.type == 'spark' -%}
        unix_micros(from_utc_timestamp({{ instant }}, {{ uplift.literal(zone) }}))
    {%- else -%}
        epoch_us(timezone({{ uplift.literal(zone) }}, {{ instant }}))
    {%- endif -%}
{%- endmacro %}

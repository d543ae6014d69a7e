{#- Fails for each value of `key` that is repeated or has a NULL part. A part that is listed in
    `nullable` may be NULL, and NULL then counts as one more value. -#}
{% test unique_key(model, key, nullable=[]) %}
    {{ config(tags=['uplift_keys']) }}

    select {{ key | join(', ') }}, count(*) as n_rows
    from {{ model }}
    group by {{ key | join(', ') }}
    having count(*) > 1{% for column in key if column not in nullable %} or {{ column }} is null{% endfor %}
{% endtest %}

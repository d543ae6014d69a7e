{% set keys = uplift.ranking_keys() | join(', ') %}

with

percents as (
    {{ uplift.series('percent', 1, 100) }}
),

cuts as (
    select {{ keys }}, percent, score, cast(floor((percent - 1) / 10) as int) as tenth
    from {{ ref('uplift', 'int_uplift__rank_marks') }}
    inner join percents on 100 * n_above < percent * n_ranked and percent * n_ranked <= 100 * n_through
)

select
    {{ keys }},
    tenth
    {% for at in range(1, 11) %}
        , max(score) filter (where percent = 10 * tenth + {{ at }}) as fine_{{ at }}
    {% endfor %}
    {% for at in range(1, 10) %}
        , max(max(score) filter (where percent = {{ 10 * at }})) over (partition by {{ keys }}) as coarse_{{ at }}
    {% endfor %}
from cuts
group by {{ keys }}, tenth

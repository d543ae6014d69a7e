-- A model learns from how long ago a date was. Unless the study says what day its data describes, dates have
-- moved on if they run past the study's, and by how much is clear if all of them moved alike.
{% set study = uplift.study('stg_uplift__new_study') %}
{% set trained = ref('uplift', 'int_uplift__date_spans') %}
{% set units = '(select * from ' ~ ref('uplift', 'stg_uplift__new_units') ~ ' where is_eligible) as eligible' %}

with

moves as (
    select
        feature_id,
        now.n,
        round(now.latest - was.latest) as days,
        now.p99 > was.latest + 0.5e0 as has_moved_on,
        greatest(
            {% for percent in [10, 50, 90] %}
                abs(now.p{{ percent }} - was.p{{ percent }} - (now.latest - was.latest)){{ ',' if not loop.last }}
            {% endfor %}
        ) as unevenness,
        was.p90 - was.p10 as spread,
        0.05e0 + 2 / sqrt(least(now.n, was.n)) as tolerance
    from ({{ uplift.date_spans(units) }}) as now
    inner join {{ trained }} as was using (feature_id)
    where {{ 'false' if study.days_since_study is number else 'true' }}
),

judged as (
    select *, n >= 200 and unevenness <= tolerance * spread + 1 as is_clear
    from moves
    where has_moved_on
)

select
    feature_id,
    cast(coalesce({{ uplift.number(study.days_since_study) }}, case when is_clear then days end, 0) as int) as days_moved,
    case when not is_clear and days > 0.02 * spread then printf(
        {{ uplift.literal("The dates in '%s' run %,.0f days past the study's, and these rows do not show how much time has "
            ~ "passed. In the study, set source.as_of to the day that its data describes; there is no need to run it again. "
            ~ 'Then give the day that these rows describe with --as-of, unless it is today.') }},
        feature, days
    ) end as problem
from {{ ref('uplift', 'int_uplift__features') }}
left join judged using (feature_id)
where kind = 'date'

{% set study = uplift.study('stg_uplift__new_study') %}
{% set was, clocks = ref('uplift', 'int_uplift__campaign_time'), ref('uplift', 'stg_uplift__new_clocks') %}
{% set days_since_study %}
    {% if study.assigned_at and study.has_sides %}
        coalesce(
            (select max(typical_day) from {{ clocks }} where side_id < 0),
            floor({{ uplift.to_days('cast(' ~ uplift.literal(study.as_of) ~ ' as timestamp)') }})
        ) - (select max(typical_day) from {{ was }})
    {% else %}
        {{ uplift.number(study.days_since_study) }}
    {% endif %}
{% endset %}

with

moves as (
    select * from (
        {{ uplift.date_moves(ref('uplift', 'stg_uplift__new_units'), ref('uplift', 'int_uplift__date_spans')) }}
    ) as seen
    where {{ 'false' if study.days_since_study is number or study.assigned_at else 'true' }}
)

select
    feature_id,
    cast(coalesce({{ days_since_study }}, case when is_clear then days end, 0) as int) as days_moved,
    case when is_unclear then printf(
        {{ uplift.literal("The dates in '%s' run %,.0f days past the study's, and these rows do not show how much time has "
            ~ "passed. In the study, set source.as_of to the day that its data describes; there is no need to run it again. "
            ~ 'Then give the day that these rows describe with --as-of, unless it is today.') }},
        feature, days
    ) end as problem
from {{ ref('uplift', 'int_uplift__features') }}
left join moves using (feature_id)
where kind = 'date'

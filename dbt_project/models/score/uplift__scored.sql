{% set study = uplift.study('stg_uplift__new_study') %}
{% set prices = [ref('uplift', 'int_uplift__list_harm_price'), ref('uplift', 'int_uplift__new_harm_price')] %}
{% set more %}
    {% for arm in uplift.fetch(ref('uplift', 'int_uplift__arms'), 'arm_id, arm', 'where arm_id > 0 order by arm_id') %}
        uplift_{{ arm.arm_id }} as {{ uplift.quote('uplift_' ~ arm.arm) }},
    {% endfor %}
    salt,
    (select started_at from {{ ref('uplift', 'stg_uplift__new_study') }}) as scored_at
    {{ ', cast(' ~ uplift.literal(study.as_of) ~ ' as timestamp) as assigned_at' if study.assigned_at }}
{% endset %}
{{ uplift.streamed() if study.is_streamed }}

{{ uplift.published_list(
    ref('uplift', 'int_uplift__new_offers'),
    study,
    uplift.literal(study.audience.salt),
    prices[1] if study.money.is_limited else prices[0],
    more,
    ref('uplift', 'stg_uplift__new_date_shifts'),
) }}

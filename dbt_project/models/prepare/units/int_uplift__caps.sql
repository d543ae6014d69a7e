{% set study = uplift.study() %}
{% set percentiles = study.caps | selectattr('share', 'defined') | list %}
{% set columns, amounts = [], [] %}
{% for cap in percentiles %}{% do columns.append('y' ~ cap.outcome_id) %}{% endfor %}
{% for cap in study.caps if cap.amount is defined %}{% do amounts.append([cap.outcome_id, cap.amount]) %}{% endfor %}

with

cells as (
    select weight, {{ uplift.stack('position', {
        'outcome_id': percentiles | map(attribute='outcome_id') | list or [0],
        'share': percentiles | map(attribute='share') | list or [0],
        'y': columns or ['0e0'],
    }) }}
    from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used' and {{ 'true' if percentiles else 'false' }}
),

counted as (
    select outcome_id, share, -y as negated, sum(weight) as n
    from cells
    where y is not null
    group by outcome_id, share, y
),

ascending as (
    {{ uplift.running_totals('counted', ['outcome_id'], 'negated', ['n']) }}  -- noqa: PRS
),

-- Counted from 0, a percentile's place lies between two rows.
places as (
    select outcome_id, (sum(n) - 1) * cast(min(share) as double) as place from counted group by outcome_id
)

select outcome_id, -max(negated) + (max(negated) - min(negated)) * min(place - floor(place)) as cap
from ascending
inner join places using (outcome_id)
where n_so_far > floor(place) and n_so_far - n <= floor(place) + 1
group by outcome_id

union all

{{ uplift.constants({'outcome_id': 'int', 'cap': 'double'}, amounts) }}

{% set study = uplift.study() %}

with

sizes as (
    select stratum, arm_id as given_arm, sum(weight) as size
    from {{ ref('uplift', 'int_uplift__labelled_rows') }}
    where own_reason = 'used' and {{ 'true' if study.treatment.strata else 'false' }}
    group by stratum, arm_id
)

select
    stratum,
    cast(dense_rank() over (order by stratum) as int) as stratum_id,
    given_arm,
    size / nullif(sum(size) over (partition by stratum), 0) as share,
    {% if study.treatment.assignment_probability %}
        -- A list's stratum may offer one arm only. It still compares that arm with the control.
        min(given_arm) over (partition by stratum) > 0 or max(given_arm) over (partition by stratum) = 0
    {% else %}
        count(*) over (partition by stratum) < (select count(distinct given_arm) from sizes)
    {% endif %} as lacks_an_arm
from sizes

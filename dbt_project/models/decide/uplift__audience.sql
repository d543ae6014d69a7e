{% set study = uplift.study() %}

with

-- The same data gives the same list; another campaign's data gives another draw.
list as (
    {{ uplift.send_list(
        ref('uplift', 'int_uplift__list_options'),
        study,
        'coalesce(' ~ uplift.literal(study.audience.salt) ~ ', left(md5(fingerprint || '
        ~ uplift.literal(study.name ~ ':' ~ study.seed) ~ '), 12))'
    ) }}
)

select
    {{ uplift.run_columns(study) }},
    unit_id,
    cluster,
    best_arm,
    send_arm,
    status,
    assignment_probability,
    uplift,
    expected_profit,
    expected_cost,
    quadrant,
    salt
from list

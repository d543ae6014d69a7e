{% set study = uplift.study('stg_uplift__new_study') %}
{% set new_rows = ref('uplift', 'stg_uplift__new_rows') %}
{% set numbers = {} %}
{% for feature in uplift.fetch(ref('uplift', 'int_uplift__features'), rest="where kind = 'number' limit 20") %}
    {% do numbers.update({'f' ~ feature.feature_id: uplift.literal(feature.feature)}) %}
{% endfor %}

select check_name, subject, message
from {{ uplift.found_in_sides(ref('uplift', 'stg_uplift__new_side_findings'), study) }}
where stops

union all

-- A later campaign's ids are checked when it is evaluated, where a unit may be logged twice.
{{ uplift.row_findings(
    new_rows,
    ref('uplift', 'stg_uplift__new_columns'),
    ref('uplift', 'stg_uplift__new_codes'),
    dict(study, unit_id=[]) if study.evaluation else study,
) }}

union all

{{ uplift.total_rows(new_rows, numbers) }}

union all

select 'dates', 'source.as_of', problem from {{ ref('uplift', 'stg_uplift__new_date_shifts') }} where problem is not null

union all

select 'cluster', 'cluster', {{ uplift.literal(
    "The study assigned whole clusters, so the new rows need the column '" ~ study.cluster ~ "' for the hold-back. "
    ~ 'Add it, or set audience: {control_share: 0}.'
) }}
from {{ ref('uplift', 'int_uplift__recommendation') }}
where
    clusters_are_whole
    and {{ uplift.number(study.audience.control_share + study.audience.explore_share) }} > 0
    and (select count(*) > 0 and count(cluster) = 0 from {{ new_rows }})

union all

select 'eligible', 'audience.eligible', {{ uplift.literal(
    'No new row meets audience.eligible. Correct it, or the rows.'
    if study.audience.eligible else
    "No new row meets the study's `where`. Say who may be treated with "
    ~ 'audience.eligible, which overrides it in scoring; audience: {eligible: "true"} is everybody.'
) }}
from {{ ref('uplift', 'int_uplift__new_limits') }}
where n_eligible = 0 and exists (select 1 from {{ new_rows }})

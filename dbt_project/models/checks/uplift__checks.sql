{% set study = uplift.study() %}
{% set passes = [
    ['readable', 'Every number and date could be read.'],
    ['unique_ids', 'No id is missing or repeated.'],
    ['arms', 'Every arm is present, with enough rows.'],
    ['missing_outcome', 'No outcome is missing often, or more in one arm.'],
    ['dominant_row', 'No outcome is dominated by a few rows.'],
    ['repeated_rows', 'No rows are repeated beyond chance.'],
    ['small_arm', 'No arm is tiny.'],
    ['learning', 'There is enough data to train on.'],
] %}
{% do passes.append(['sample_ratio', 'The arms have their planned shares.']) if study.treatment.shares %}
{% do passes.append(['uneven_where', 'The `where` keeps the same share of every arm.']) if study.where %}
{% do passes.append(['leakage', 'No feature gives away an outcome or the treatment.']) if study.features %}
{% do passes.append(['constant_feature', 'Every feature varies.']) if study.features %}
{% do passes.append(['probabilities', 'The logged probabilities fit the arms.']) if study.treatment.assignment_probability %}
{% if study.design == 'observational' %}
    {% do passes.append(['overlap', 'The arms overlap.']) %}
    {% do passes.append(['confounding', 'Weighting makes the arms alike in the features.']) %}
{% elif study.features %}
    {% do passes.append(['balance', 'The arms differ on no feature beyond chance.']) %}
{% endif %}

with

faults as (
    select * from {{ ref('uplift', 'int_uplift__input_findings') }}
),

feature_findings as (
    select * from {{ ref('uplift', 'int_uplift__feature_findings') }}
),

doubts as (
    select
        *,
        check_name in (''{% for name in study.checks.allow %}, '{{ name }}'{% endfor %}) as is_allowed,
        -- By naming a unit_id, the study says that rows which look alike are different units.
        -- If the arms are unbalanced too, copies are the likelier cause.
        check_name = 'repeated_rows' and {{ 'true' if study.unit_id else 'false' }}
        and not bool_or(check_name = 'balance') over () as is_answered
    from (
        select check_name, subject, message from {{ ref('uplift', 'int_uplift__design_findings') }}
        union all
        select check_name, subject, message from {{ ref('uplift', 'int_uplift__row_findings') }}
        union all
        select check_name, subject, message from feature_findings where stops
    ) as found
),

statistical as (
    select
        check_name,
        subject,
        case when is_allowed or is_answered then 'warn' else 'fail' end as status,
        message || case
            when is_allowed then ' checks.allow lets the run go on.'
            when check_name = 'overlap' or is_answered then ''
            else printf(' To go on regardless, set checks: {allow: [%s]}.', check_name)
        end as message
    from doubts
    -- A leak is also an imbalance; one message is enough.
    where
        check_name not in ('balance', 'confounding')
        or (select count(*) from doubts where check_name = 'leakage' and not is_allowed) = 0

    union all

    select check_name, subject, 'warn' as status, message from feature_findings where not stops

    union all

    select check_name, subject, 'warn' as status, message from {{ ref('uplift', 'int_uplift__warnings') }}
),

passes as (
    select check_name, 'study' as subject, 'pass' as status, message
    from ({{ uplift.constants({'check_name': 'string', 'message': 'string'}, passes) }}) as every_check
    where check_name not in (select check_name from statistical union all select check_name from doubts)
),

findings as (
    select check_name, subject, 'fail' as status, message from faults
    union all
    select 'source', 'study', 'pass', message
    from ({{ uplift.reading(ref('uplift', 'stg_uplift__source'), ref('uplift', 'stg_uplift__columns')) }}) as reading
    union all
    select check_name, subject, 'pass', message
    from {{ uplift.found_in_sides(ref('uplift', 'stg_uplift__side_findings'), study) }}
    where not stops
    union all
    -- Statistics of unreadable input mean nothing.
    select * from (select * from statistical union all select * from passes) as judged
    where (select count(*) from faults) = 0
)

select
    {{ uplift.run_columns(study) }},
    check_name,
    subject,
    status,
    message
from findings
-- Lost or repeated rows also unbalance the arms, so those causes come first.
order by status = 'pass', status, check_name != 'leakage', check_name = 'balance', check_name, subject

{% set study = uplift.study() %}
{% set outcomes = {} %}
{% for outcome in study.outcomes %}{% do outcomes.update({'y' ~ loop.index0: uplift.literal(outcome.column)}) %}{% endfor %}

with

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

-- A stray word makes its cell NULL, which may be why the row seems to lack an outcome or fail `where`.
wanted as (
    select * from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used' or (stray is not null and arm is not null and (reason = 'no outcome' or is_selected is null))
)

select check_name, subject, message
from {{ uplift.found_in_sides(ref('uplift', 'stg_uplift__side_findings'), study) }}
where stops

union all

select * from {{ ref('uplift', 'int_uplift__log_findings') }}

union all

{{ uplift.row_findings('wanted', ref('uplift', 'stg_uplift__columns'), ref('uplift', 'stg_uplift__codes'), study) }}

union all

{{ uplift.total_rows('wanted', outcomes, 'arm_id') }}

union all

select * from {{ ref('uplift', 'int_uplift__arm_findings') }}
-- Where no window has closed, every arm is empty for that reason.
where (select count(*) from {{ ref('uplift', 'int_uplift__log_findings') }}) = 0

union all

select 'outcomes', outcome, case
    when min(positive) is not null and max(highest) = 0
        then printf({{ uplift.literal("Outcome '%s' never has the value '%s'. Check `positive`.") }}, outcome, min(positive))
    when min(positive) is not null and min(lowest) = 1
        then printf({{ uplift.literal("Outcome '%s' is '%s' wherever it is not blank. If blank means no, derive the outcome "
            ~ 'as: COLUMN is not null.') }}, outcome, min(positive))
    else printf({{ uplift.literal("Outcome '%s' is missing in nearly every row of an arm. Fill it, or remove it.") }}, outcome)
end
from {{ ref('uplift', 'int_uplift__comparisons') }}
inner join {{ ref('uplift', 'int_uplift__outcome_totals') }} using (outcome_id)
where (select min(n) from arms) >= 5 and (select min(arm_id) from arms) = 0
group by outcome
having
    (min(positive) is not null and max(highest) = min(lowest))
    or count(distinct given_arm) filter (where n > 0) <= max(arm_id)

union all

select 'outcomes', outcome, printf(
    {{ uplift.literal("The cap on outcome '%s' comes to %s, and no row is below it, so nothing is left to compare. Raise it.") }},
    outcome, {{ uplift.number_text('min(cap)') }}
)
from {{ ref('uplift', 'int_uplift__caps') }}
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id)
inner join {{ ref('uplift', 'int_uplift__outcome_totals') }} using (outcome_id)
group by outcome
having min(lowest) >= min(cap)

union all

select 'readable', 'test_split.column', printf(
    'Row %d has no usable value in test_split.column: use true and false, 1 and 0, or test and train.', min(line)
)
from wanted
where is_marked_test is null and {{ 'true' if study.test_split.column else 'false' }}
having count(*) > 0

union all

select 'propensity', 'treatment.assignment_probability', printf(
    'Row %d has an impossible treatment.assignment_probability (%s). It must be above 0 and at most 1.',
    min(line), min_by(coalesce(cast(logged_probability as string), 'none'), line)
)
from wanted
where
    not coalesce(logged_probability > 0 and logged_probability < 1, {{ 'not is_later_round' if study.rounds else 'false' }})
    and {{ 'true' if study.treatment.assignment_probability else 'false' }}
having count(*) > 0

union all

select 'weights', 'weight', printf(
    'Row %d has an impossible weight (%s). It must be a number of 0 or more.',
    min(line), min_by(coalesce(cast(weight as string), 'none'), line)
)
from wanted
where not coalesce(weight > 0, false)
having count(*) > 0

union all

select 'weights', 'weight', {{ uplift.literal(
    "No weight in '" ~ study.weight ~ "' is above 1, so they look like sampling rates. A weight is the number of "
    ~ 'customers that a row stands for: derive it as 1 / rate.'
) }}
from wanted
having max(weight) <= 1 and min(weight) between 1e-300 and 0.999999

union all

select 'levels', feature, printf(
    {{ uplift.literal("Feature '%s' has %,d levels; the limit is 100,000. Group them, or remove it from features.") }},
    feature, count(distinct level_key)
)
from {{ ref('uplift', 'int_uplift__spellings') }}
inner join {{ ref('uplift', 'int_uplift__features') }} using (feature_id)
group by feature
having count(distinct level_key) > 100000

-- Faults in the input that leave nothing to analyse.
{% set study = uplift.study() %}
{% set column = uplift.literal(study.treatment.column) %}

with

spellings as (
    select * from {{ ref('uplift', 'int_uplift__arm_spellings') }}
),

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

-- A stray word makes its cell NULL, which may be why the row seems to lack an outcome or fail `where`.
wanted as (
    select * from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used' or (stray is not null and arm is not null and (reason = 'no outcome' or is_selected is null))
),

found as (
    select coalesce({{ uplift.joined('label', ', ', 'label') }}, 'nothing') as labels
    from (
        select {{ uplift.literal("'") }} || left(arm, 40) || {{ uplift.literal("'") }} as label
        from spellings where n > 0 group by arm order by sum(n) desc, arm limit 10
    ) as commonest
)

{{ uplift.row_findings('wanted', ref('uplift', 'stg_uplift__columns'), study) }}

union all

select 'arms', label, printf(
    {{ uplift.literal("%s names '%s', which is not in column '%s'"
        ~ (' among the rows that `where` keeps' if study.where else '') ~ '. It holds %s.') }},
    setting, label, {{ column }}, labels
)
from {{ ref('uplift', 'int_uplift__named_arms') }} cross join found
where arm_key not in (
    select arm_key from spellings where n > 0
) and (setting in ('treatment.control', 'treatment.arms') or arm_key not in (select arm_key from spellings))

union all

select 'arms', {{ column }}, printf(case
    when max(n_treated_arms) = 0 then {{ uplift.literal("Column '%s' has %d arms besides the control; it needs one.") }}
    else {{ uplift.literal("Column '%s' has %,d treated arms; the limit is 30. Name some in treatment.arms.") }}
end, {{ column }}, cast(max(n_treated_arms) as bigint))
from spellings
having max(n_treated_arms) > 30 or (max(n_treated_arms) = 0 and sum(n) > 0 and {{ study.treatment.arms | length }} = 0)

union all

select 'arms', arm, printf(
    {{ uplift.literal("Arm '%s', first seen in row %d, has %d usable rows in %d independent groups; it needs 5 in 2. "
        ~ 'Correct or remove those rows, or name the real arms in treatment.arms.') }},
    arm, first_line, n, n_groups
)
from arms
where n < 5 or n_groups < 2
{% for setting, amount, is_needed in [
    ['treatment.shares', 'planned_share', 'true' if study.treatment.shares else 'false'],
    ['economics.contact_cost', 'contact_cost', 'arm_id > 0'],
    ['economics.value', 'value_factor', 'arm_id > 0'],
] %}

union all

select 'arms', arm, printf({{ uplift.literal(setting ~ " gives nothing for arm '%s'. Add it.") }}, arm)
from arms
where {{ amount }} is null and {{ is_needed }}
{% endfor %}

union all

select 'outcomes', outcome, case
    when min(positive) is not null and max(highest) = 0
        then printf({{ uplift.literal("Outcome '%s' never has the value '%s'. Check `positive`.") }}, outcome, min(positive))
    else printf({{ uplift.literal("Outcome '%s' is missing in nearly every row of an arm. Fill it, or remove it.") }}, outcome)
end
from {{ ref('uplift', 'int_uplift__comparisons') }}
inner join {{ ref('uplift', 'int_uplift__outcome_totals') }} using (outcome_id)
where (select min(n) from arms) >= 5 and (select min(arm_id) from arms) = 0
group by outcome
having
    (min(positive) is not null and max(highest) = 0)
    or count(distinct given_arm) filter (where n > 0) <= max(arm_id)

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
    not coalesce(logged_probability > 0 and logged_probability < 1, false)
    and {{ 'true' if study.treatment.assignment_probability else 'false' }}
having count(*) > 0

union all

select 'levels', feature, printf(
    {{ uplift.literal("Feature '%s' has %,d levels; the limit is 100,000. Group them, or remove it from features.") }},
    feature, count(distinct level_key)
)
from {{ ref('uplift', 'int_uplift__spellings') }}
inner join {{ ref('uplift', 'int_uplift__features') }} using (feature_id)
group by feature
having count(distinct level_key) > 100000

{% set study = uplift.study() %}
{% set column = uplift.literal(study.treatment.column) %}

with

spellings as (
    select * from {{ ref('uplift', 'int_uplift__arm_spellings') }}
),

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

strata as (
    select
        coalesce(2 * sum(n) filter (where reason = 'stratum lacks an arm') > sum(n), false) as most_lack_an_arm,
        (select min(stratum) from {{ ref('uplift', 'int_uplift__strata') }} where lacks_an_arm) as example
    from {{ ref('uplift', 'uplift__row_counts') }}
    where reason in ('used', 'stratum lacks an arm')
),

found as (
    select coalesce({{ uplift.joined('label', ', ', 'label') }}, 'nothing') as labels
    from (
        select {{ uplift.literal("'") }} || left(arm, 40) || {{ uplift.literal("'") }} as label
        from spellings where n > 0 group by arm order by sum(n) desc, arm limit 10
    ) as commonest
)

select 'arms' as check_name, label as subject, printf(
    {{ uplift.literal("%s names '%s', which is not in column '%s'"
        ~ (' among the rows that `where` keeps' if study.where else '') ~ '. It holds %s.'
        ~ (' If `where` keeps those who took the offer up, remove it, and name that column in treatment.received.'
            if 'other' in (study.where_roles or {}).values() else '')) }},
    setting, label, {{ column }}, labels
) as message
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
where (n < 5 or n_groups < 2) and not (select most_lack_an_arm from strata)

union all

select 'arms', 'treatment.strata', printf(
    {{ uplift.literal("Most rows are in strata that lack an arm, such as '%s', and arms can only be compared within "
        ~ 'a stratum. Use fewer strata. If campaigns had different offers, analyse one at a time with treatment.arms.') }},
    example
)
from strata
where most_lack_an_arm
{% for setting, amount, is_needed in [
    ['treatment.shares', 'planned_share', 'true' if study.treatment.shares else 'false'],
    ['economics.contact_cost', 'contact_cost', 'arm_id > 0'],
    ['economics.value', 'value_factor', 'arm_id > 0'],
] %}

union all

select 'arms', arm, printf({{ uplift.literal(setting ~ " gives nothing for arm '%s'. Add it.") }}, arm)
from arms
where {{ amount }} is null and {{ is_needed }} and (select min(arm_id) from arms) = 0
{% endfor %}

union all

select 'arms', 'treatment.arms', 'Logged probabilities are of every arm, so analyse them all: remove treatment.arms.'
from spellings
where arm_id is null and n > 0 and {{ 'true' if study.treatment.assignment_probability and study.treatment.arms else 'false' }}
having count(*) > 0

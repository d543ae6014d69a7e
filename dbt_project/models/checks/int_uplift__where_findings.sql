{% set study = uplift.study() %}
{% set columns = uplift.column_kinds(ref('uplift', 'stg_uplift__typed')) %}
{% set roles = [] %}
{% for word, role in (study.where_roles or {}).items() if word in columns %}{% do roles.append(role) %}{% endfor %}
{% set is_suspect = 'outcome' in roles or ('treatment' in roles and ('other' in roles or 'design' in roles))
    or (study.design == 'randomized' and ('other' in roles or 'feature' in roles)) %}

with

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

gaps as (
    select
        losses.*,
        arms.arm,
        count(*) over () as n_tests,
        {% if study.treatment.assignment_probability %}
            1e0 as planned_ratio
        {% else %}
            planned_share / (select max(planned_share) from arms where arm_id = 0) as planned_ratio
        {% endif %}
    from {{ ref('uplift', 'int_uplift__losses') }} as losses
    inner join arms using (arm_id)
    where outcome_id is null and {{ 'true' if is_suspect else 'false' }}
)

select 'uneven_where' as check_name, 'where' as subject, printf(
    {{ uplift.literal("`where` keeps %.1f%% of '%s' but %.1f%% of the control, which is beyond chance. If it rests on "
        ~ 'anything that happened after assignment, such as opening, delivery or buying, the arms that remain are no '
        ~ 'longer alike: remove that condition, and compare everyone who was assigned.'
        ~ (' If it only picks campaigns or periods whose arms had other shares, list their column in treatment.strata.'
            if study.design == 'randomized' and 'outcome' not in roles else '')) }},
    100 * (1 - lost_treated), arm, 100 * (1 - lost_control)
) as message
from gaps
where
    p_value * n_tests < 0.001
    -- A source far from the planned shares holds more than the experiment. The rows that `where`
    -- picks from it are judged by the checks sample_ratio and probabilities.
    and not coalesce(abs(ln(size_ratio / nullif(planned_ratio, 0))) > 4 * size_ratio_se, false)
order by abs(gap) desc, arm_id
limit 1

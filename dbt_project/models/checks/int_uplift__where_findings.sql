{% set study = uplift.study() %}
{% set columns = uplift.column_kinds(ref('uplift', 'stg_uplift__typed')) %}
{% set roles = [] %}
{% for word, role in (study.where_roles or {}).items() if word in columns %}{% do roles.append(role) %}{% endfor %}
{% set is_suspect = 'outcome' in roles or ('treatment' in roles and ('other' in roles or 'design' in roles))
    or (study.design == 'randomized' and ('other' in roles or 'feature' in roles)) %}
{% set outcomes = {'outcome': [], 'y': []} %}
{% for outcome in study.outcomes %}
    {% do outcomes.outcome.append(uplift.literal(outcome.column)) %}
    {% do outcomes.y.append('y' ~ loop.index0) %}
{% endfor %}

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
),

outcome_rows as (
    select coalesce(is_selected, false) as is_kept, {{ uplift.stack('outcome_id', outcomes) }}
    from {{ ref('uplift', 'int_uplift__labelled_rows') }}
    where arm_id is not null and {{ 'true' if 'outcome' in roles or 'other' in roles else 'false' }}
),

-- Buyers are unlike in the two arms even where the arms have as many of them.
only_buyers as (
    select outcome
    from outcome_rows
    where y is not null
    group by outcome
    having
        avg(cast(y = 0 and not is_kept as double)) > 0.05
        and avg(cast(y = 0 as double)) filter (where not is_kept) > 0.5
        and avg(cast(y = 0 as double)) filter (where is_kept) < 0.01
),

uneven as (
    select * from gaps
    where
        p_value * n_tests < 0.001
        -- A source far from the planned shares holds more than the experiment. The rows that `where`
        -- picks from it are judged by the checks sample_ratio and probabilities.
        and not coalesce(abs(ln(size_ratio / nullif(planned_ratio, 0))) > 4 * size_ratio_se, false)
    order by abs(gap) desc, arm_id
    limit 1
)

select 'uneven_where' as check_name, 'where' as subject, printf(
    {{ uplift.literal("`where` leaves out the rows in which '%s' is 0, so only those who responded would be compared, "
        ~ 'and the treatment changes who they are. Remove that condition, and compare everyone who was assigned.') }},
    min(outcome)
) as message
from only_buyers
having count(*) > 0 and (select count(*) from uneven) = 0

union all

select 'uneven_where', 'where', printf(
    {{ uplift.literal("`where` keeps %.1f%% of '%s' but %.1f%% of the control, which is beyond chance. If it rests on "
        ~ 'anything that happened after assignment, such as opening, delivery or buying, the arms that remain are no '
        ~ 'longer alike: remove that condition, and compare everyone who was assigned. For the effect on those who '
        ~ 'took the offer up, name that column in treatment.received.'
        ~ (' If it only picks campaigns or periods whose arms had other shares, list their column in treatment.strata.'
            if study.design == 'randomized' and 'outcome' not in roles else '')) }},
    100 * (1 - lost_treated), arm, 100 * (1 - lost_control)
)
from uneven

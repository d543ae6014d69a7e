-- A later list that did clearly worse than like people did in the pilot. One model of both would promise the old effect.
{% set study = uplift.study() %}
{% set is_checked = study.rounds and 'rounds' not in study.checks.allow %}

with

scored as (
    select * from {{ ref('uplift', 'int_uplift__dr_scores') }}
    where
        {{ 'true' if is_checked else 'false' }} and outcome_id = {{ study.money.outcome_id }}
        and y is not null and list_score is not null and has_overlap
),

lists as (
    select
        arm_id,
        stratum_id as list_id,
        percentile_cont(0.02) within group (order by list_score) as lowest,
        percentile_cont(0.98) within group (order by list_score) as highest
    from scored
    where not is_typical
    group by arm_id, stratum_id
),

-- Each list's rows, and the pilot's that score as they do. What is compared is the effect beyond the predicted one.
cells as (
    select
        arm_id,
        list_id,
        is_typical,
        {{ uplift.fine_pool('block_id') }} as cluster_id,
        sum(weight) as n,
        sum(weight * (dr_score - list_score)) as total,
        sum(weight * dr_score) as effect,
        sum(unseen) as unseen,
        sum(skew) as skew
    from scored
    inner join lists using (arm_id)
    where stratum_id = list_id or (is_typical and list_score between lowest and highest)
    group by all
),

surprises as (
    select errors.*, effect
    from ({{ uplift.mean_with_error('cells', ['arm_id', 'list_id', 'is_typical']) }}) as errors
    inner join (
        select arm_id, list_id, sum(effect) / sum(n) as effect from cells where is_typical group by arm_id, list_id
    ) as in_pilot using (arm_id, list_id)
)

select arm_id, list_id
from (select * from surprises where is_typical) as pilot
inner join (select * from surprises where not is_typical) as later using (arm_id, list_id)
where
    {{ -1 if study.outcomes[study.money.outcome_id].goal == 'decrease' else 1 }} * (pilot.mean - later.mean) > greatest(
        abs(pilot.effect) / 2,
        -- About one false alarm in five hundred, over all the lists.
        (2.9e0 + 0.3e0 * ln((select greatest(count(*), 1) from lists))) * sqrt(pilot.se * pilot.se + later.se * later.se)
    )
    and least(pilot.df, later.df) >= 30

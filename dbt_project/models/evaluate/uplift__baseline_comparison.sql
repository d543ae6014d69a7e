-- The champion's Qini less each baseline's. Both rank the same rows, so the error is paired.
{% set baselines = [-1] %}
{% for ranker in uplift.study().rankers %}{% do baselines.append(loop.index0) if not ranker.is_uplift %}{% endfor %}

with

influences as (
    select
        outcome_id,
        arm_id,
        learner_id,
        row_id,
        cluster_id,
        step_weight * size as size,
        step_weight * step_weight * unseen as unseen,
        step_weight * step_weight * step_weight * good_skew as good_skew,
        0.5 - mid_share as slope,
        (0.5 - mid_share) * placed.g + (g_above + cells.g / 2) / n_ranked as influence
    from {{ ref('uplift', 'int_uplift__placed_rows') }} as placed
    inner join {{ ref('uplift', 'int_uplift__cells') }} as cells using ({{ uplift.ranking_keys() | join(', ') }}, cell)
    where step > 0 and learner_id in (0, {{ baselines | join(', ') }})
),

paired as (
    select
        outcome_id,
        arm_id,
        learner_id,
        {{ uplift.pool('cluster_id') }} as cluster_id,
        count(*) as n_rows,
        sum(size) as n,
        sum(size * size) as nn,
        sum(size * (champion - influence)) as total,
        sum(size * size * (champion - influence)) as tn,
        sum(power(size * (champion - influence), 2)) as tt,
        sum(power(champion_slope - slope, 2) * unseen) as unseen,
        sum(power(champion_slope - slope, 3) * good_skew) as skew
    from influences
    inner join (
        select outcome_id, arm_id, row_id, influence as champion, slope as champion_slope
        from influences where learner_id = 0
    ) as champions using (outcome_id, arm_id, row_id)
    where learner_id > 0
    group by all
),

errors as (
    {{ uplift.mean_with_error('paired', ['outcome_id', 'arm_id', 'learner_id'], has_lone_rows=true) }}
),

qinis as (
    select
        outcome_id,
        arm_id,
        learner_id,
        value as qini_baseline,
        max(case when learner_id = 0 then value end) over (partition by outcome_id, arm_id) as qini_champion
    from {{ ref('uplift', 'int_uplift__dr_metrics') }}
    where metric = 'qini'
)

select
    study,
    run_id,
    outcome,
    arm,
    learner as baseline,
    qini_champion,
    qini_baseline,
    qini_champion - qini_baseline as difference,
    {{ uplift.interval('qini_champion - qini_baseline') }}
from errors
inner join qinis using (outcome_id, arm_id, learner_id)
inner join {{ ref('uplift', 'int_uplift__rankers') }} using (outcome_id, arm_id, learner_id)
order by outcome_id, arm_id, learner_id

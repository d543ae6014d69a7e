{% set study = uplift.study() %}
{% set mark = uplift.literal("'") %}
{% set stratum_name = '^([a-z]+[ _.])?(campaign|experiment|test|wave|batch|phase|cohort|block|stratum|week|month|day|period'
    ~ '|region|country|market|site|store)([ _.]?(id|name|no|number|code|date))?$' %}

with

importances as (
    select
        coalesce(outcome_id, -1) as outcome_id,
        feature_id,
        sqrt(sum(importance)) as influence
    from {{ ref('uplift', 'int_uplift__screens') }}
    where feature_id is not null
    group by coalesce(outcome_id, -1), feature_id
),

balance as (
    select
        *,
        p_value * count(p_value) over () as adjusted_p_value
    from {{ ref('uplift', 'int_uplift__balance') }}
    where sample = '{{ 'weighted' if study.probabilities_vary or study.design == 'observational' else 'raw' }}'
),

imbalances as (
    select
        feature_id,
        max(abs(smd)) as largest_smd,
        max_by(arm_id, abs(smd)) as arm_id,
        min(adjusted_p_value) as adjusted_p_value
    from balance
    group by feature_id
),

features as (
    select
        *,
        {{ uplift.matches('lower(feature)', stratum_name) }} or (kind = 'category' and largest_smd > 0.2)
            as looks_like_stratum
    from {{ ref('uplift', 'int_uplift__features') }}
    left join imbalances using (feature_id)
),

scores as (
    select 'prediction' as role, outcome_id, feature_id, influence as score from importances
    union all
    select 'gap' as role, outcome_id, feature_id, influence * largest_smd as score
    from importances inner join imbalances using (feature_id)
    where outcome_id >= 0
    union all
    select 'imbalance' as role, -1 as outcome_id, feature_id, largest_smd as score
    from imbalances
    where {{ 'adjusted_p_value < 0.001' if study.design == 'randomized'
        else 'largest_smd > 0.25 or (largest_smd > 0.1 and adjusted_p_value < 0.05)' }}
),

ranked as (
    select
        *,
        row_number() over (partition by role, outcome_id order by round(score, 9) desc, feature_id) as place
    from scores
    inner join features using (feature_id)
    where score > 0
    -- An experiment's arms are hard to predict, so more of that screen's importance is noise.
    qualify
        role = 'imbalance' or score / max(score) over (partition by role, outcome_id)
        > case when outcome_id < 0 and '{{ study.design }}' = 'randomized' then 0.5 else 0.25 end
)

select
    role,
    outcome_id,
    min_by(feature, place) as feature,
    min_by(arm_id, place) as arm_id,
    min_by(largest_smd, place) as smd,
    {{ uplift.joined('case when place <= 8 then ' ~ mark ~ ' || feature || ' ~ mark ~ ' end', ', ', 'place') }}
    || case when count(*) > 8 then printf(' and %d more', count(*) - 8) else '' end as names,
    count(*) as n_features,
    min_by(feature, place) filter (where looks_like_stratum) as likely_stratum
from ranked
group by role, outcome_id

with

parts as (
    select
        *,
        -- Each row's g counts by how far its mid-rank is above the middle.
        g * (n_ranked - n_above - n_through) / 2 / n_ranked / n_ranked as qini_part,
        -- A row at rank r is in the top k for every k from r on, each time with weight 1 / k.
        (n * mean_g - g) / n_ranked * case
            when n = 1 then {{ uplift.harmonic('n_above') }}
            else (n_through * ({{ uplift.harmonic('n_through') }}) - n_above * ({{ uplift.harmonic('n_above') }})) / n - 1
        end as autoc_part,
        floor(100 * n_through / n_ranked) > floor(100 * n_above / n_ranked) as reaches_a_percentile
    from {{ ref('uplift', 'int_uplift__peer_curves') }}
    inner join {{ ref('uplift', 'int_uplift__rank_totals') }} using (outcome_id, arm_id, step)
)

select
    outcome_id,
    arm_id,
    learner_id,
    step,
    case when reaches_a_percentile then n_through end as n_through,
    min(n_above) as n_above,
    min(score) as score,
    min(n_ranked) as n_ranked,
    sum(qini_part) as qini_part,
    sum(autoc_part) as autoc_part,
    sum(nt) as nt,
    sum(nc) as nc,
    sum(yt) as yt,
    sum(yc) as yc,
    sum(qini_area) as qini_area,
    sum(gain_area) as gain_area,
    sum(qini_sum) as qini_sum,
    sum(gain_sum) as gain_sum
from parts
group by all

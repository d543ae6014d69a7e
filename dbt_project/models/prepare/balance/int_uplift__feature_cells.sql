{% set study = uplift.study() %}
{% set encoded = ref('uplift', 'int_uplift__encoded') %}

with

-- Weights that are the same for every comparison: the rows' own, and those over their probabilities.
unit_weights as (
    select
        units.*,
        sample,
        cast(null as int) as arm_id,
        weight / case when sample = 'raw' then 1e0 else nullif(probability, 0) end as balancing_weight
    from {{ encoded }} as units
    cross join (
        values ('raw'){{ ", ('weighted')" if study.probabilities_vary }}
    ) as samples (sample)
    -- Only where every arm could be given are the arms meant to be alike. Later rounds do not stand for all customers.
    where case when sample = 'raw' then {{ 'is_typical' if study.rounds else 'true' }} else open_arms is null end
),

-- Controls made to resemble an arm's treated units, by matching or by their odds of treatment.
comparison_weights as (
    select
        units.*,
        sample,
        arm_id,
        weight * case
            when sample = 'matched' then match_weight
            when lacks_controls then 0
            when units.given_arm > 0 then 1
            else logistic_p_treated / logistic_p_control
        end as balancing_weight
    from {{ encoded }} as units
    inner join {{ ref('uplift', 'int_uplift__assignment') }} as assignment using (row_id)
    cross join (values ('matched'), ('weighted')) as samples (sample)
    where units.given_arm in (0, arm_id)
),

weighted as (
    select * from unit_weights
    union all
    select * from comparison_weights where '{{ study.design }}' = 'observational'
),

feature_rows as (
    {{ uplift.feature_rows('weighted', ['sample', 'arm_id', 'given_arm', 'cluster_id', 'balancing_weight']) }}
)

select
    sample,
    arm_id,
    given_arm,
    feature_id,
    band,
    {{ uplift.pool('cluster_id') }} as cluster_id,
    {{ uplift.moments('coalesce(value, 0)', 'balancing_weight') }},
    coalesce(sum(balancing_weight * value * value), 0) as wyy,
    min(value) as lowest,
    max(value) as highest
from feature_rows
where balancing_weight > 0
group by sample, arm_id, given_arm, feature_id, band, {{ uplift.pool('cluster_id') }}

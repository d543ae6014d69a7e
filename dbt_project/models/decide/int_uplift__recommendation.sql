{% set study = uplift.study() %}

with

training as (
    select * from {{ ref('uplift', 'int_uplift__policy_values') }}
    where sample = 'train'
),

-- A blanket policy's id is that of its arm.
blankets as (
    select policy_id as arm_id, policy, profit, targeted_lead / lead_se + lead_lean as lead_t, df
    from training
    where policy_kind = 'blanket'
    union all
    select 0, 'treat_none', 0, max(profit / se + lean), max(df) from training where policy_kind = 'targeted'
),

best as (
    select * from blankets order by profit desc nulls last, arm_id limit 1
),

units as (
    select
        -- The same for the same rows in any order.
        md5(cast(bit_xor(hash(
            unit_id, arm
            {%- for outcome in study.outcomes %}, y{{ loop.index0 }}{% endfor %}
            {%- for feature in study.features %}, f{{ loop.index0 }}{% endfor %}
        )) as string)) as fingerprint
    from {{ ref('uplift', 'int_uplift__units') }}
)

select
    -- A two-sided p-value of 10% is a one-sided one of 5%.
    case when lead_t > 0 and {{ uplift.p_value('lead_t') }} < 0.1 then 'targeted' else policy end as policy,
    arm_id,
    fingerprint,
    clusters_are_whole,
    (select max(n_treated_arms) from {{ ref('uplift', 'int_uplift__arms') }}) as n_treated_arms
from best cross join units cross join {{ ref('uplift', 'int_uplift__cluster_design') }}

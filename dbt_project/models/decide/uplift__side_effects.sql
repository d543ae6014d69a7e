with

harms as (
    select *, {{ uplift.p_value('mean / se + lean') }} as p_value
    from {{ ref('uplift', 'int_uplift__harms') }}
    where policy = (select policy from {{ ref('uplift', 'int_uplift__recommendation') }})
)

select
    study,
    run_id,
    policy,
    outcome,
    mean as harm,
    {{ uplift.interval('mean', 'harms.se') }},
    coalesce(mean > 0 and p_adjusted < 0.05, false) as is_clear
from harms
left join (select outcome_id, p_adjusted from ({{ uplift.holm('harms') }}) as corrected) as adjusted using (outcome_id)
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id)
where arm_id = 1
order by outcome_id

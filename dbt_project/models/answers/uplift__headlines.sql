with

-- The effect on everyone, or else on the group that the data can speak for.
ranked as (
    select
        *,
        row_number() over (partition by outcome, arm order by estimate is null, estimand != 'ate', estimand desc) as preference
    from {{ ref('uplift', 'uplift__effects') }}
    where is_headline and estimand != 'late'
)

select
    ranked.study,
    ranked.run_id,
    outcome,
    arm,
    estimand,
    case
        when ranked.ci_lower is null then 'unknown'
        when ranked.ci_lower <= 0 and ranked.ci_upper >= 0 then 'unclear'
        -- Bonferroni: among many comparisons, some intervals miss 0 by chance.
        when ranked.p_value * count(*) over () >= 0.05 then 'borderline'
        when (estimate > 0) = (ranked.goal = 'increase') then 'better'
        else 'worse'
    end as finding,
    ranked.goal,
    is_binary,
    mean_untreated,
    mean_untreated + estimate as mean_treated,
    estimate,
    ranked.ci_lower,
    ranked.ci_upper,
    ranked.relative_lift
from ranked
inner join {{ ref('uplift', 'uplift__naive') }} using (outcome, arm)
where preference = 1
order by outcome, arm

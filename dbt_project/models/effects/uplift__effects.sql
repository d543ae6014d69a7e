{% set study = uplift.study() %}
{% set varies = study.design == 'observational' or study.probabilities_vary %}

with

naive as (
    select
        outcome_id,
        arm_id,
        naive.*,
        case
            when {{ 'true' if varies else 'false' }} then 'aipw'
            -- Adjusting gains little in a tiny arm, and its interval would be too narrow.
            when least(n_treated, n_control, fewest_groups) < 30 then 'naive'
            when has_few_events or {{ study.features | length }} = 0 then 'naive'
            when not_learned_because is null then 'aipw'
            else 'regression'
        end as headline
    from {{ ref('uplift', 'uplift__naive') }} as naive
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome, arm)
    inner join (
        select treated.arm_id, least(treated.n_groups, control.n_groups) as fewest_groups
        from {{ ref('uplift', 'int_uplift__arms') }} as treated
        inner join {{ ref('uplift', 'int_uplift__arms') }} as control on control.arm_id = 0
    ) as sizes using (arm_id)
),

support as (
    select arm, estimand, is_supported, reason from {{ ref('uplift', 'uplift__support') }}
),

methods as (
    select * from (
        values ('regression', 1), ('ipw', 2), ('aipw', 3)
        {{- ", ('stratified', 4), ('matching', 5)" if study.design == 'observational' }}
    ) as methods (method, position)
),

estimates as (
    select
        outcome, arm, estimand, 'naive' as method, 0 as position, cast(null as string) as reason,
        uplift as estimate, se, ci_lower, ci_upper, p_value, mean_control as mean_untreated,
        relative_lift, relative_ci_lower, relative_ci_upper
    from naive
    inner join support using (arm)

    union all

    select
        outcome, arm, support.estimand, methods.method, position, reason,
        estimate, {{ uplift.interval('estimate', 'found.se') }},
        {{ uplift.p_value('estimate / found.se + lean') }}, mean_untreated,
        {{ uplift.relative_lift('estimate', 'found.se', 'mean_untreated', 'untreated_variance', 'untreated_covariance') }}
    from naive
    inner join support using (arm)
    cross join methods
    -- With the same probabilities for all, the three estimands are one.
    left join {{ ref('uplift', 'int_uplift__estimates') }} as found
        on
            naive.outcome_id = found.outcome_id and naive.arm_id = found.arm_id and methods.method = found.method
            and found.estimand = {{ 'support.estimand' if varies else "'ate'" }} and is_supported
    where methods.method != 'matching' or support.estimand = 'att'

    union all

    -- With the same probabilities for all, ipw is the plain difference.
    select
        outcome, arm, 'late', names.method, position, late.reason,
        late.late, late_se, late.ci_lower, late.ci_upper, late.p_value, null, null, null, null
    from naive
    inner join support using (arm)
    inner join {{ ref('uplift', 'int_uplift__late') }} as late using (outcome_id, arm_id)
    inner join (
        select method, position, method as same_as from methods
        {{ "union all select 'naive', 0, 'ipw'" if not varies }}
    ) as names on late.method = same_as
    where support.estimand = 'ate' and is_supported
)

select
    study,
    run_id,
    outcome,
    arm,
    estimand,
    method,
    estimate,
    estimates.se,
    estimates.ci_lower,
    estimates.ci_upper,
    estimates.p_value,
    mean_untreated,
    case when estimand != 'late' then 1 - estimates.se / naive.se end as narrower_than_naive,
    method = headline as is_headline,
    reason,
    estimates.relative_lift,
    estimates.relative_ci_lower,
    estimates.relative_ci_upper,
    goal
from estimates
inner join naive using (outcome, arm)
order by outcome_id, arm_id, estimand != 'ate', estimand = 'late', estimand desc, position

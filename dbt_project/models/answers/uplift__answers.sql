with

advised as (
    select worth.*, certainty, (select count(*) from {{ ref('uplift', 'uplift__policies') }}) as n_policies
    from {{ ref('uplift', 'uplift__policy_worth') }} as worth
    inner join {{ ref('uplift', 'uplift__policies') }} using (policy)
    where worth.is_recommended
),

findings as (
    select
        count(*) as n_all,
        count(*) filter (where finding = 'better') as n_better,
        count(*) filter (where finding = 'worse') as n_worse,
        count(*) filter (where finding = 'unknown') as n_unknown
    from {{ ref('uplift', 'uplift__headlines') }}
),

problems as (
    select
        (select count(*) from {{ ref('uplift', 'uplift__checks') }} where status = 'warn' and check_name != 'learning')
        + (select count(*) from {{ ref('uplift', 'uplift__simpson') }} where is_flagged) as n_warnings,
        -- Only an observational study has to measure its overlap.
        (select count(*) from {{ ref('uplift', 'uplift__overlap') }}) > 0 as is_observational
),

verdicts as (
    select
        count(qini) as n_tested,
        count(*) filter (where verdict = 'targeting_helps') as n_helped,
        count(*) filter (where verdict = 'targeting_helps' and outcome = decisive) as n_decisive
    from {{ ref('uplift', 'uplift__verdict') }}
    cross join (select outcome as decisive from advised) as decision
),

-- What speaks against treating anyone.
objections as (
    select
        (
            select count(*) from {{ ref('uplift', 'uplift__policy_worth') }}
            where profit > 0 and policy in (select policy from {{ ref('uplift', 'uplift__guardrails') }} where status != 'within')
        ) > 0 as breaks_a_guardrail,
        (
            select count(*) from {{ ref('uplift', 'uplift__headlines') }}
            where finding = 'better' and outcome in (select outcome from advised)
        ) > 0 as works,
        (
            select count(distinct arm) = count(distinct arm) filter (where finding = 'worse')
            from {{ ref('uplift', 'uplift__headlines') }}
        ) as every_arm_harms
),

answers as (
    select
        1 as position,
        'did_it_work' as question,
        case
            when n_unknown = n_all then 'cannot_say'
            when n_worse > 0 and n_better > 0 then 'mixed'
            when n_worse > 0 then 'did_harm'
            when n_better = n_all then 'yes'
            when n_better > 0 then 'in_part'
            else 'no_clear_effect'
        end as answer,
        cast(null as string) as reason
    from findings

    union all

    select
        2,
        'problems_found',
        case when is_observational then 'not_randomised' when n_warnings > 0 then 'warnings' else 'none_found' end,
        null
    from problems

    union all

    select
        3,
        'does_targeting_help',
        case
            when n_tested = 0 then 'not_tested'
            when n_decisive > 0 then 'yes'
            when n_helped > 0 then 'other_outcomes_only'
            else 'no_evidence'
        end,
        null
    from verdicts

    union all

    select
        4,
        'what_to_do',
        case
            when n_policies = 1 then 'no_recommendation'
            when policy = 'treat_none' then 'treat_none'
            when policy = 'targeted' then 'follow_model'
            when policy = 'rules' then 'follow_rules'
            else 'treat_all'
        end,
        case
            when n_policies = 1 or policy != 'treat_none' then null
            when breaks_a_guardrail then 'guardrail'
            when works then 'costs_too_much'
            when every_arm_harms then 'does_harm'
            else 'no_gain'
        end
    from advised cross join objections
)

select
    study,
    run_id,
    question,
    answer,
    reason,
    outcome,
    case when position = 4 then policy end as policy,
    case when position = 4 then certainty end as certainty,
    case when position = 4 then share end as share,
    case when position = 4 then profit end as profit,
    case when position = 4 then ci_lower end as ci_lower,
    case when position = 4 then ci_upper end as ci_upper
from answers cross join advised
order by position

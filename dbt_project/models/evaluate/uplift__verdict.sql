-- A one-sided test at 5% of the champion's Qini, on rows that its models never saw.
{% set study = uplift.study() %}

with

qinis as (
    select
        outcome_id,
        arm_id,
        value as qini,
        se,
        lean,
        df,
        0.5 + sign(value / se + lean) * ({{ uplift.p_value('value / se + lean') }} - 1) / 2 as p_value
    from {{ ref('uplift', 'int_uplift__dr_metrics') }}
    where metric = 'qini' and learner_id = 0
),

adjusted as (
    select outcome_id, arm_id, p_adjusted, count(*) over () as n_tests from ({{ uplift.holm('qinis') }}) as corrected
),

totals as (
    select outcome_id, arm_id, sqrt(sum(power(n_ranked * mean_g_se, 2))) / sum(n_ranked) as mean_g_se
    from {{ ref('uplift', 'int_uplift__rank_totals') }}
    where step > 0
    group by outcome_id, arm_id
),

tops as (
    select
        outcome,
        arm,
        learner,
        max(uplift) filter (where round(100 * share) = 30) as uplift_top
    from {{ ref('uplift', 'uplift__curves') }}
    group by outcome, arm, learner
),

rivals as (
    select
        outcome,
        arm,
        {{ uplift.joined("' It ranks ' || case
            when ci_lower > 0 then 'better than '
            when ci_upper < 0 then 'worse than '
            else 'no differently, within chance, from '
        end || case baseline when 'response' then 'picking the likeliest responders' else baseline end || '.'", '', 'baseline') }}
            as sentences
    from {{ ref('uplift', 'uplift__baseline_comparison') }}
    group by outcome, arm
),

judged as (
    select
        *,
        coalesce(p_adjusted < 0.05, false) as helps,
        -- 80% power. A constant score has no error of its own, so any ranking's stands in.
        2.486 * coalesce(se, mean_g_se / sqrt(12)) as detectable,
        case when qini is not null then cast(ceil(
            n_units * {{ uplift.information('2.7e0 + 0.41e0 * ln(coalesce(n_tests, 1))') }}
            / {{ uplift.information('greatest(coalesce(qini / se, 0), 0.5e0)') }}
        ) as bigint) end as rows_needed
    from {{ ref('uplift', 'int_uplift__rankers') }}
    left join qinis using (outcome_id, arm_id)
    left join adjusted using (outcome_id, arm_id)
    left join totals using (outcome_id, arm_id)
    left join tops using (outcome, arm, learner)
    left join rivals using (outcome, arm)
    where learner_id = 0
)

select
    study,
    run_id,
    outcome,
    arm,
    learner,
    case when helps then 'targeting_helps' else 'no_evidence' end as verdict,
    qini,
    {{ uplift.interval('qini') }},
    p_value,
    p_adjusted,
    case when not helps and qini is not null then detectable end as smallest_detectable_qini,
    case
        when not_learned_because is not null then 'Targeting was not tested, because ' || not_learned_because || '.'
        when qini is null then 'The arms overlap too little to test whether targeting helps.'
        when helps
            then 'Targeting helps: in the test set, those whom the model ranks first respond better to the treatment.'
            || case when uplift_top is null then '' else
                ' The uplift is ' || {{ uplift.figure('uplift_top') }} || ' in the top 30%.'
            end || coalesce(sentences, '')
        when p_value < 0.05
            then 'No evidence that targeting helps: the model beat picking at random, but by no more than chance '
            || 'gives when this many outcomes and arms are tested.' || coalesce(sentences, '')
        else 'No evidence that targeting helps: in the test set, the model did not clearly beat picking at random.'
            || printf(case
                when qini > se / 2 then ' If customers differ as much as they seem to, a study of about %,d rows would show it.'
                else ' There may be no difference to find; if there is, it would take at least %,d rows.'
            end, cast(
                round(rows_needed / power(10, floor(log10(rows_needed)) - 1)) * power(10, floor(log10(rows_needed)) - 1) as bigint
            ))
            || coalesce(sentences, '')
    end as message,
    rows_needed
from judged
order by outcome_id != {{ study.money.outcome_id }}, outcome_id, arm_id

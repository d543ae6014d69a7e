-- A one-sided test at 5% of the champion's Qini, on rows that its models never saw.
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

-- Holm's correction: the smallest of m p-values counts m times, the next m - 1 times, and so on.
adjusted as (
    select outcome_id, arm_id, least(max(p_value * n_as_large) over (order by p_value), 1) as p_adjusted
    from (select *, count(*) over (order by p_value desc) as n_as_large from qinis where p_value is not null) as counted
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
        max(uplift) filter (where round(100 * share) = 30) as uplift_top,
        max(uplift) filter (where share = 1) as uplift_all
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
        2.486 * coalesce(se, mean_g_se / sqrt(12)) as detectable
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
                ' The uplift is ' || {{ uplift.figure('uplift_top') }} || ' in the top 30%, against '
                || {{ uplift.figure('uplift_all') }} || ' overall.'
            end || coalesce(sentences, '')
        when p_value < 0.05
            then 'No evidence that targeting helps: the model beat picking at random, but by no more than chance '
            || 'gives when this many outcomes and arms are tested.' || coalesce(sentences, '')
        else 'No evidence that targeting helps: in the test set, the model did not clearly beat picking at random.'
            || case when detectable is null then '' else
                ' This test set could detect a Qini of ' || {{ uplift.figure('detectable') }} || ', or a gap in uplift of about '
                || {{ uplift.figure('8 * detectable') }} || ' between the better and the worse half; a smaller one may exist.'
            end || coalesce(sentences, '')
    end as message
from judged
order by outcome_id != {{ uplift.study().money.outcome_id }}, outcome_id, arm_id

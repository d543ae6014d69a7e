-- Empty, unless `uplift evaluate` is judging a stored model on a later campaign.
{% set study = uplift.study() %}
{% set judging = study.evaluation or {'pilot': []} %}
{% set scores = ref('uplift', 'int_uplift__dr_scores') %}

with

judged as (
    select
        outcome_id, arm_id, {{ uplift.fine_pool('block_id') }} as cluster_id, weight, is_chosen, promised, dr_score, unseen, skew,
        worth, gain,
        contact_cost + {{ 'incentive * coalesce(paid, 0)' if judging.paid is number else 0 }} as cost
    from {{ scores }}
    inner join ({{ uplift.promises(study) }}) as promises using (row_id, outcome_id, arm_id)
    {% if judging.paid is number %}
        inner join (
            select row_id, arm_id, coalesce(dr_treated, mu_treated) as paid from {{ scores }}
            where outcome_id = {{ judging.paid }}
        ) as payments using (row_id, arm_id)
    {% endif %}
    where y is not null and has_overlap and {{ 'true' if study.evaluation else 'false' }}
),

-- Three means: the uplift of all rows, that of the rows that the policy picks, and the profit on those.
cells as (
    select outcome_id, arm_id, part, cluster_id, count(*) as n_rows, sum(weight) as n,
        sum(weight * case when part = 'profit' then gain else promised end) as promise,
        sum(weight * case when part = 'profit' then worth * dr_score - cost else dr_score end) as total,
        sum(unseen * case when part = 'profit' then power(worth, 2) else 1 end) as unseen,
        sum(skew * case when part = 'profit' then power(worth, 3) else 1 end) as skew
    from judged
    inner join (values ('all'), ('chosen'), ('profit')) as parts (part) on part = 'all' or is_chosen
    where part != 'profit' or outcome_id = 0
    group by all
),

means as (
    select errors.*, n_rows, promise, {{ uplift.interval('mean', 'errors.se', prefix='own_') }}
    from ({{ uplift.mean_with_error('cells', ['outcome_id', 'arm_id', 'part']) }}) as errors
    inner join (
        select outcome_id, arm_id, part, cast(sum(n_rows) as bigint) as n_rows, sum(promise) / sum(n) as promise
        from cells
        group by outcome_id, arm_id, part
    ) as promised using (outcome_id, arm_id, part)
),

metrics as (
    select outcome_id, arm_id, metric, value, {{ uplift.interval('value') }}
    from {{ ref('uplift', 'int_uplift__dr_metrics') }}
),

promised_qinis as (
    select outcome_id, arm_id, sum(n * score * (0.5 - mid_share)) / sum(n) as promised_qini
    from {{ ref('uplift', 'int_uplift__cells') }}
    group by outcome_id, arm_id
),

pilot as (
    {{ uplift.constants({
        'outcome_id': 'int', 'arm_key': 'string', 'pilot_se': 'double', 'pilot_qini': 'double', 'pilot_qini_se': 'double',
    }, judging.pilot) }}
),

compared as (
    select
        comparisons.*,
        everyone.n_rows, everyone.promise, everyone.mean, everyone.se, everyone.own_ci_lower, everyone.own_ci_upper,
        coalesce(chosen.n_rows, 0) as n_chosen, chosen.promise as chosen_promise, chosen.mean as chosen_mean,
        chosen.own_ci_lower as chosen_ci_lower, chosen.own_ci_upper as chosen_ci_upper,
        profit.promise * profit.n as promised_profit, profit.mean * profit.n as profit,
        profit.own_ci_lower * profit.n as profit_ci_lower, profit.own_ci_upper * profit.n as profit_ci_upper,
        promised_qini, qini.value as qini, qini.ci_lower as qini_ci_lower, qini.ci_upper as qini_ci_upper,
        slope.value as calibration_slope, slope.ci_lower as slope_ci_lower, slope.ci_upper as slope_ci_upper,
        -- The promise came from a study with an error of its own.
        goal_sign * coalesce(chosen.promise, everyone.promise) as hoped,
        goal_sign * coalesce(chosen.mean + chosen.lean * chosen.se, everyone.mean + everyone.lean * everyone.se) as got,
        coalesce(chosen.se, everyone.se) as got_se,
        coalesce(pilot_se, 0) as pilot_se,
        least(promised_qini, coalesce(pilot_qini, 0)) as hoped_qini,
        sqrt(power(qini.se, 2) + power(coalesce(pilot_qini_se, 0), 2)) as qini_gap_se,
        -- One false alarm in a hundred, over all the arms and outcomes.
        2.33e0 + 0.35e0 * ln(count(*) over ()) as z
    from {{ ref('uplift', 'int_uplift__comparisons') }} as comparisons
    inner join (select * from means where part = 'all') as everyone using (outcome_id, arm_id)
    left join (select * from means where part = 'chosen') as chosen using (outcome_id, arm_id)
    left join (select * from means where part = 'profit') as profit using (outcome_id, arm_id)
    left join (select * from metrics where metric = 'qini') as qini using (outcome_id, arm_id)
    left join (select * from metrics where metric = 'calibration_slope') as slope using (outcome_id, arm_id)
    left join promised_qinis using (outcome_id, arm_id)
    inner join (select arm_id, arm_key from {{ ref('uplift', 'int_uplift__arms') }}) as arms using (arm_id)
    left join pilot using (outcome_id, arm_key)
)

select
    study,
    run_id,
    {{ uplift.literal(judging.campaign) }} as campaign,
    (select started_at from {{ ref('uplift', 'stg_uplift__study') }}) as evaluated_at,
    outcome,
    arm,
    case
        when hoped - got > greatest(z * sqrt(power(got_se, 2) + power(pilot_se, 2)), abs(hoped) / 4) and got_se > 0
            then 'weakened'
        when hoped_qini > 0 and hoped_qini - qini > greatest(z * qini_gap_se, hoped_qini / 2) then 'weakened'
        when hoped > 0 and got > 1.645 * got_se then 'holds'
        when hoped <= 2 * pilot_se and got_se <= 2 * pilot_se then 'holds'
        else 'too_few_rows'
    end as status,
    n_rows as n,
    promise as promised_uplift,
    mean as realised_uplift,
    se,
    own_ci_lower as ci_lower,
    own_ci_upper as ci_upper,
    n_chosen,
    chosen_promise as chosen_promised_uplift,
    chosen_mean as chosen_realised_uplift,
    chosen_ci_lower,
    chosen_ci_upper,
    promised_profit,
    profit,
    profit_ci_lower,
    profit_ci_upper,
    promised_qini,
    qini,
    qini_ci_lower,
    qini_ci_upper,
    calibration_slope,
    slope_ci_lower,
    slope_ci_upper,
    {{ uplift.literal(judging.drifted) }} as drifted_features,
    (
        select cast(bit_xor(hash(unit_id, arm, y0)) as string)
        from {{ ref('uplift', 'int_uplift__units') }}
        where {{ 'true' if study.evaluation else 'false' }}
    ) as fingerprint
from compared
order by outcome_id, arm_id

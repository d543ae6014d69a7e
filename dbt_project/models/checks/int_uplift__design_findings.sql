{% set study = uplift.study() %}

with

arms as (
    select * from {{ ref('uplift', 'int_uplift__arms') }}
),

-- Counted before rows are dropped for their outcome or stratum, and by cluster where there are clusters.
assigned as (
    select
        case when cluster is not null then split_key % {{ uplift.max_blocks() }} end as cluster_id,
        arm_id as given_arm,
        sum(weight) as n,
        sum(weight * weight) as nn,
        min(weight) as lightest
    from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason in ('used', 'no outcome', 'stratum lacks an arm') and {{ 'true' if study.treatment.shares else 'false' }}
    group by all
),

excesses as (
    select
        arm,
        planned_share,
        n_treated_arms,
        cluster_id,
        sum(assigned.n) as n,
        min(lightest) as lightest,
        -- A row's weight may depend on its arm, so each row brings its own variance.
        sum(nn * power(cast(given_arm = arm_id as int) - planned_share, 2)) as squares,
        sum(assigned.n * (cast(given_arm = arm_id as int) - planned_share)) as excess
    from assigned cross join arms
    group by arm, planned_share, n_treated_arms, cluster_id
),

ratios as (
    select
        arm,
        planned_share,
        planned_share + sum(excess) / sum(n) as share,
        case when n_treated_arms > 1 then n_treated_arms + 1 else 1 end as n_tests,
        sum(excess) / nullif(sqrt(sum(greatest(
            squares,
            lightest * n * planned_share * (1 - planned_share),
            case when cluster_id is not null then excess * excess end
        ))), 0) as z
    from excesses
    group by arm, planned_share, n_treated_arms
)

select
    'sample_ratio' as check_name,
    max_by(arm, abs(z)) as subject,
    printf(
        {{ uplift.literal("Arm '%s' has %.1f%% of the rows where %.1f%% was planned, which is beyond chance. "
            ~ 'Rows were lost or assigned wrongly: find out which, or correct treatment.shares.') }},
        max_by(arm, abs(z)), 100 * max_by(share, abs(z)), 100 * max_by(planned_share, abs(z))
    ) as message
from ratios
where {{ uplift.p_value('z', '1e7') }} * n_tests < 0.001
having count(*) > 0

union all

-- Weighted by 1 / probability, each arm's rows should add up to all the rows that could have got it.
select 'probabilities', arm, printf(
    {{ uplift.literal("By treatment.assignment_probability, the rows of arm '%s' stand for %,.0f units, but the study "
        ~ 'has %,d. Log the probability of the arm that each row got, and use `where` to keep the units that could '
        ~ 'have got every arm.') }},
    arm, n_implied, cast(round(population) as bigint)
)
from arms
inner join (
    select arms.arm_id, sum(weight) as population
    from {{ ref('uplift', 'int_uplift__units') }}
    inner join arms on open_arms is null or floor(open_arms / power(2, arms.arm_id)) % 2 = 1
    where {{ 'true' if study.treatment.assignment_probability else 'false' }}
    group by arms.arm_id
) as could_get using (arm_id)
where
    abs(n_implied - population)
    > 0.05 * population + 4 * sqrt(n_implied_squares{{ ' * n / nullif(n_groups, 0)' if study.cluster }})

union all

select 'leakage', late_feature, printf(
    {{ uplift.literal("Column '%s' is later than assigned_at in %,d rows, the first in row %d, "
        ~ "so it was not known at assignment. "
        ~ 'Remove the features that use it, or build them from an event log with a window under `before`.') }},
    late_feature, count(*), min(line)
)
from {{ ref('uplift', 'int_uplift__accounted_rows') }}
where reason = 'used' and late_feature is not null
group by late_feature

union all

select 'overlap', {{ uplift.literal(study.treatment.column) }}, printf(
    'The arms are too unlike to compare: for the effect on the treated, %s. %s%s',
    min(reason) filter (where estimand = 'att'),
    coalesce((
        select printf('Who was treated follows mostly from %s. ', max(names))
        from {{ ref('uplift', 'int_uplift__suspects') }}
        where role = 'prediction' and outcome_id < 0
        having count(*) > 0
    ), ''),
    'Use `where` to keep units that could be in either arm. Remove a feature only if the treatment set it: '
    || 'removing one that decided the treatment would hide the bias.'
)
from {{ ref('uplift', 'uplift__support') }}
having not bool_or(is_supported)

{% set study = uplift.study() %}
{% set is_randomized = 'true' if study.design == 'randomized' else 'false' %}
{% set remedies = {
    'remove': 'If a feature was measured after treatment began, remove it from features, or use its earlier value.',
    'strata': 'If the share treated differed by campaign, week or block, put that column in treatment.strata; '
        ~ 'only removing it would hide the bias.',
    'design': 'If treatment was not random, set design: observational.',
} %}

with

suspects as (
    select * from {{ ref('uplift', 'int_uplift__suspects') }}
),

comparisons as (
    select outcome_id, outcome, arm_id, arm from {{ ref('uplift', 'int_uplift__comparisons') }}
),

arms as (
    select arm_id, arm, n_groups from {{ ref('uplift', 'int_uplift__arms') }}
),

tests as (
    select * from {{ ref('uplift', 'int_uplift__screen_tests') }}
),

fits as (
    select
        outcome_id,
        stddev_pop(y) as sd,
        avg(power(y - predicted, 2)) / nullif(var_pop(y), 0) as unexplained,
        sum(y * y) as squares,
        sum(power(y, 4)) as fourths
    from {{ ref('uplift', 'int_uplift__screens') }}
    where y is not null
    group by outcome_id
),

lone_leaks as (
    select * from {{ ref('uplift', 'int_uplift__leaks') }}
),

joint_leaks as (
    select feature, names, n_features, outcome
    from fits
    inner join suspects using (outcome_id)
    inner join comparisons using (outcome_id)
    where
        role = 'prediction' and comparisons.arm_id = 1
        and {{ uplift.gives_away('unexplained', 'squares', 'fourths', '(select sum(n_groups) from arms)') }}
        and outcome_id not in (select target_id from lone_leaks)
),

-- Three signs that an experiment's arms are unlike, the plainest first.
signs as (
    select 1 as place, feature, likely_stratum, printf(
        case
            when n_features = 1 then {{ uplift.literal("Feature %s differs between '%s' and the control beyond chance "
                ~ '(standardised difference %.2f).') }}
            else {{ uplift.literal("Features %s differ between the arms beyond chance (in '%s', by a standardised "
                ~ 'difference of up to %.2f).') }}
        end,
        names, arm, smd
    ) as sign
    from suspects inner join arms using (arm_id)
    where role = 'imbalance'

    union all

    select 2, feature, likely_stratum, printf(
        {{ uplift.literal("Adjusting for %s would move the effect of '%s' on '%s' by about %s, which is beyond chance.") }},
        names, arm, outcome, {{ uplift.figure('-gap') }}
    )
    from tests
    inner join comparisons using (outcome_id, arm_id)
    inner join suspects using (outcome_id)
    where role = 'gap' and adjusted_p_value < 0.0005

    union all

    select 3, feature, likely_stratum, printf(
        {{ uplift.literal("The values of %s tell '%s' from the control better than chance allows.") }}, names, arm
    )
    from tests
    inner join arms using (arm_id)
    inner join suspects using (outcome_id)
    where outcome_id < 0 and role = 'prediction' and adjusted_p_value < 0.002
),

-- The gap that weighting leaves in an expected outcome is the bias that only the outcome model takes out.
-- Beyond a quarter of a standard deviation, a model cannot be relied on to do so (Rubin 2001).
confounded as (
    select feature, abs(gap) > 0.25 * sd as stops, printf(
        {{ uplift.literal("Even after weighting, '%s' and the control differ in %s, which is worth about %s of "
            ~ "the effect on '%s'. Only a model of the outcome corrects for that. Use `where` to keep the range in "
            ~ 'which both arms are common, or remove a feature that was measured after treatment began.') }},
        arm, names, {{ uplift.figure('abs(gap)') }}, outcome
    ) as message
    from tests
    inner join fits using (outcome_id)
    inner join comparisons using (outcome_id, arm_id)
    inner join suspects using (outcome_id)
    where role = 'gap' and adjusted_p_value < 0.001 and abs(gap) > 0.1 * sd and not {{ is_randomized }}
    order by abs(gap) / sd desc, message
    limit 1
)

select 'leakage' as check_name, feature as subject, true as stops, printf(
    {{ uplift.literal("Feature '%s' gives away %s, so it was not known before treatment. Remove it from features.") }},
    feature, max_by(target, explained)
) as message
from lone_leaks
-- Outside an experiment, a feature may have decided the treatment. The overlap check says so.
where
    target_id < {{ study.outcomes | length }} or {{ is_randomized }}
    or (select bool_or(is_supported) from {{ ref('uplift', 'uplift__support') }})
group by feature

union all

select 'leakage', feature, true, printf(
    {{ uplift.literal("The outcome '%s' follows almost exactly from %s, so %s not known before treatment. "
        ~ 'Remove from features whatever was measured afterwards.') }},
    outcome, names, case when n_features = 1 then 'that feature was' else 'at least one of them was' end
)
from joint_leaks

union all

select 'balance', feature, true, sign || ' ' || case
    when likely_stratum is null then {{ uplift.literal([remedies.remove, remedies.strata, remedies.design] | join(' ')) }}
    else printf(
        {{ uplift.literal(["'%s' looks like a stratum.", remedies.strata, remedies.remove, remedies.design] | join(' ')) }},
        likely_stratum
    )
end
from (select * from signs order by place, sign limit 1) as plainest
where {{ is_randomized }}

union all

select 'confounding', feature, stops, message from confounded

union all

select 'confounding', feature, false, printf(
    {{ uplift.literal("Weighting by the logistic propensity leaves the arms unlike in %s (in '%s', by a standardised "
        ~ 'difference of up to %.2f). Trust the headline more than the ipw estimate.') }},
    names, arm, smd
)
from suspects inner join arms using (arm_id)
where
    role = 'imbalance' and not {{ is_randomized }} and (select count(*) from confounded) = 0
    and (select bool_or(is_supported) from {{ ref('uplift', 'uplift__support') }})

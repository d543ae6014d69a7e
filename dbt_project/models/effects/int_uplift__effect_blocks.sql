-- Every method is: the mean over target units of (treated - control), as a model predicts them,
-- plus each arm's weighted mean residual.
{% set study = uplift.study() %}
{% set is_observational = study.design == 'observational' %}
{# So that their sums stay in memory, blocks are pooled where they or the comparisons are very many. #}
{% set is_exact = uplift.fetch(ref('uplift', 'int_uplift__ranked_groups'), 'block_id', 'limit 1') %}
{% set comparisons = study.outcomes | length * [uplift.arm_ids() | length, 1] | max %}
{% set pools = [4 * uplift.max_blocks() // comparisons if is_exact else 0, uplift.fine_pools()] | max %}
{% set estimators = [] %}
{% for estimand in ['ate', 'att', 'atc'] if estimand == 'ate' or is_observational or study.probabilities_vary %}
    {% for method in ['regression', 'ipw', 'aipw'] + ['stratified'] * is_observational %}
        {% do estimators.append([estimand, method]) %}
    {% endfor %}
{% endfor %}
{% do estimators.append(['att', 'matching']) if is_observational %}
{# The offer's effect on take-up is weighted as ipw is. #}
{% do estimators.append(['ate', 'take_up']) if study.treatment.received %}

with

estimators as (
    {{ uplift.constants({'estimand': 'string', 'method': 'string'}, estimators) }}
),

terms as (
    select
        outcome_id,
        arm_id,
        estimand,
        method,
        block_id % {{ pools }} as block_id,
        -- Only shares that were counted within the strata make the error that of a stratified estimate.
        {{ '0' if study.treatment.assignment_probability else 'stratum_id' }} as stratum_id,
        is_treated,
        case when method = 'take_up' then received else y end as measured,
        case when {{ uplift.is_target() }} then weight else 0 end as target,
        {% for side in ['treated', 'control'] %}
            case method
                when 'regression' then linear_{{ side }}
                when 'aipw' then mu_{{ side }}
                when 'stratified' then stratum_{{ side }}
                else 0
            end as {{ side }},
        {% endfor %}
        weight * case
            when method = 'regression' and {{ 'false' if study.probabilities_vary else 'true' }}
                then case estimand when 'ate' then linear_weight_ate when 'att' then linear_weight_att else linear_weight_atc end
            when method in ('ipw', 'take_up') and {{ 'false' if is_observational or study.probabilities_vary else 'true' }}
                then cast(is_treated is not null as double)
            when method in ('ipw', 'take_up') then {{ uplift.inverse_weight('logistic_p_treated', 'logistic_p_control') }}
            when method in ('regression', 'aipw') then {{ uplift.inverse_weight() }}
            when method = 'stratified' then case when is_treated then stratum_weight_treated else stratum_weight_control end
            else match_weight
        end as residual_weight,
        -- Least squares leaves residuals that are too small, by its degrees of freedom. With nothing
        -- learned, it is AIPW's outcome model too.
        case when method = 'regression' or (method = 'aipw' and score_0 is null) then linear_scale else 1 end as scale
    from {{ ref('uplift', 'int_uplift__dr_scores') }}
    cross join estimators
    left join {{ ref('uplift', 'int_uplift__propensity_bands') }} using (outcome_id, arm_id, estimand, propensity_cell)
    where
        y is not null and ({{ "method in ('regression', 'matching') or" if is_observational }} not {{ uplift.is_trimmed() }})
        -- Later lists hold those likeliest to respond, so only the pilot's rows stand for all customers.
        {{ 'and is_typical' if study.rounds }}
)

select
    outcome_id,
    arm_id,
    estimand,
    method,
    stratum_id,
    block_id,
    sum(target) as targets,
    sum(target * (treated - control)) as modelled,
    sum(target * control) as modelled_control,
    {% for side, test in {'treated': 'is_treated', 'control': 'not is_treated'}.items() %}
        count(*) filter (where {{ test }} and residual_weight != 0) as n_{{ side }},
        sum(case when {{ test }} then residual_weight else 0 end) as weight_{{ side }},
        max(case when {{ test }} then scale else 1 end) as scale_{{ side }},
        sum(case when {{ test }} then residual_weight * (measured - {{ side }}) else 0 end)
            as residual_{{ side }}{{ ',' if not loop.last }}
    {% endfor %}
from terms
where treated is not null
group by outcome_id, arm_id, estimand, method, stratum_id, block_id

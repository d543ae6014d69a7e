{% set study = uplift.study() %}
{#- The most by which the arms' measured shares may differ, as a part of the larger. In an observational
    study, the features explain some of a gap. -#}
{% set widest_gap = 0.1 if study.design == 'randomized' else 0.2 %}
{% set is_randomized = 'true' if study.design == 'randomized' else 'false' %}
{% set money = 'amount|spen[dt]|revenue|sales|price|profit|margin|basket|turnover|gmv|order.?value|fee($|[^a-z])'
    ~ '|payment|paid|donation|deposit|[$€£¥]|金額|売上' %}

with

gaps as (
    select
        *,
        p_value * count(*) over () < 0.001 as is_uneven,
        max(greatest(lost_treated, lost_control)) over (partition by outcome_id) as most_blank
    from {{ ref('uplift', 'int_uplift__losses') }}
    inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
),

moments as (
    select
        outcome_id,
        count(y) as n_known,
        count(*) filter (where y = 0) as n_zero,
        count(*) filter (where y > 0) as n_positive,
        max(y) as highest,
        avg(y) filter (where y > 0) as mean,
        avg(y * y) filter (where y > 0) as squares,
        avg(y * y * y) filter (where y > 0) as cubes
    from {{ ref('uplift', 'int_uplift__outcome_rows') }}
    where (select max(most_blank) from gaps) > 0
    group by outcome_id
),

shapes as (
    select
        *,
        (cubes - 3 * mean * squares + 2 * power(mean, 3))
        / power({{ uplift.beyond_rounding('squares - mean * mean', 'squares') }}, 1.5e0) as skewness
    from moments
),

-- An amount that is blank for non-buyers is seldom 0, and has a long upper tail or a single price.
judged as (
    select
        gaps.*,
        case
            when is_binary then n_zero < 0.05 * n_known and most_blank > 0.2 and (n_zero = 0 or most_blank > 0.5)
            when n_positive < 0.5 * n_known or n_positive < 0.75 * (n_known - n_zero) then false
            -- With zeros this common beside the blanks, a non-buyer has a 0.
            when n_zero * (1 - most_blank) > 0.5 * n_known * most_blank then false
            else
                {{ uplift.matches('lower(outcome)', money) }}
                or coalesce(skewness > 0.7, true)
                or (highest > 10 and (most_blank > 0.5 or (is_uneven and n_zero = 0 and {{ is_randomized }})))
        end as may_mean_none
    from gaps
    inner join shapes using (outcome_id)
),

findings as (
    select *, row_number() over (partition by outcome_id order by abs(gap) desc, arm_id) as position
    from judged
    where
        (may_mean_none and (most_blank > 0.1 or is_uneven))
        or (is_uneven and abs(gap) > {{ widest_gap }} * (1 - least(lost_treated, lost_control)))
)

select 'blank_outcome' as check_name, outcome as subject, printf(
    {{ uplift.literal("Outcome '%s' is blank in %.1f%% of '%s' and %.1f%% of the control, %s. If blank means none, add "
        ~ "derive: {filled: 'coalesce(\"%s\", 0)'} and use filled as the outcome. If it means not measured, find out why.") }},
    outcome, 100 * lost_treated, arm, 100 * lost_control,
    case
        when may_mean_none then 'and seldom 0, so only the buyers would be compared'
        else 'which differ beyond chance, so the rows that remain are no longer alike'
    end,
    replace(outcome, {{ uplift.literal("'") }}, {{ uplift.literal("''") }})
) as message
from findings
where position = 1

with

policies as (
    select *, substr(policy, 1, 4) = 'all:' as is_blanket from {{ ref('uplift', 'uplift__policy_worth') }}
),

facts as (
    select
        sum(case when status in ('ineligible', 'outside_study') then 0 else n end) / sum(n) as open_share,
        (select max(population) from {{ ref('uplift', 'uplift__policies') }}) as population,
        (select count(*) from policies where is_blanket) as n_arms,
        (select count(*) from {{ ref('uplift', 'uplift__profit_curve') }} where profit != 0) > 0 as has_curve
    from {{ ref('uplift', 'uplift__list_summary') }}
),

-- The model's order gives each unit its own best arm. Where the advice is one arm of several, or
-- there is no model, a shorter list is a random part of that arm's.
random_parts as (
    select policies.* from policies cross join facts
    where is_blanket and share > 0 and ((is_recommended and n_arms > 1) or (not has_curve and (is_recommended or n_arms = 1)))
),

-- The sizes whose worth is stated elsewhere: nobody, the model's list and, with one arm, all who may be treated.
stated as (
    select 0e0 as share, 0e0 as cost, 0e0 as profit, 0e0 as ci_lower, 0e0 as ci_upper
    union all
    select share, cost, profit, ci_lower, ci_upper
    from policies cross join facts
    where policy = 'targeted' and share > 0 and (share < open_share - 0.005 or n_arms > 1 or is_recommended)
    union all
    select
        open_share, cost * open_share / share, profit * open_share / share,
        ci_lower * open_share / share, ci_upper * open_share / share
    from policies cross join facts
    where is_blanket and n_arms = 1 and share > 0
        and (
            select count(*) from policies as own cross join facts as limits
            where own.policy = 'targeted' and own.is_recommended and own.share >= limits.open_share - 0.005
        ) = 0
),

-- The curve is measured on the test rows alone. It is bent to pass through the stated figures.
bends as (
    select
        stated.share as bend_at,
        lead(stated.share) over (order by stated.share) as next_at
        {%- for name in ['cost', 'profit', 'ci_lower', 'ci_upper'] %},
            stated.{{ name }} - curve.{{ name }} as {{ name }}_gap,
            lead(stated.{{ name }} - curve.{{ name }}) over (order by stated.share) as next_{{ name }}_gap
        {%- endfor %}
    from stated
    inner join {{ ref('uplift', 'uplift__profit_curve') }} as curve on round(100 * stated.share) = round(100 * curve.share)
),

tenths as (
    select tenth / 1e1 as share
    from (values (1), (2), (3), (4), (5), (6), (7), (8), (9), (10)) as steps (tenth)
    cross join facts
    where tenth / 1e1 <= open_share + 1e-9
),

sizes as (
    select
        'model' as picked_by,
        tenths.share
        {%- for name in ['cost', 'profit', 'ci_lower', 'ci_upper'] %},
            {{ name }} + {{ name }}_gap + coalesce(
                (next_{{ name }}_gap - {{ name }}_gap) * (tenths.share - bend_at) / nullif(next_at - bend_at, 0), 0
            ) as {{ name }}
        {%- endfor %}
    from tenths
    inner join {{ ref('uplift', 'uplift__profit_curve') }} as curve on round(100 * tenths.share) = round(100 * curve.share)
    inner join bends on tenths.share > bend_at and tenths.share <= coalesce(next_at, 1)
    cross join facts
    where has_curve and (select count(*) from random_parts) = 0

    union all

    select
        'random', tenths.share, cost * tenths.share / whole.share, profit * tenths.share / whole.share,
        ci_lower * tenths.share / whole.share, ci_upper * tenths.share / whole.share
    from tenths cross join random_parts as whole
),

advised as (
    select
        policies.*,
        case
            when is_blanket and (share < open_share - 0.005 or n_arms > 1 or not has_curve) then 'random' else 'model'
        end as picked_by
    from policies cross join facts
    where is_recommended and share > 0 and policy != 'rules'
),

every_size as (
    select picked_by, share, cost, profit, ci_lower, ci_upper, false as is_recommended
    from sizes
    where round(100 * share) not in (select round(100 * share) from advised)
    union all
    select picked_by, share, cost, profit, ci_lower, ci_upper, true from advised
)

select
    study,
    run_id,
    cast(share as double) as share,
    cast(round(share * population) as bigint) as n,
    picked_by,
    cost,
    profit,
    ci_lower,
    ci_upper,
    is_recommended
from every_size
cross join facts
cross join (select distinct study, run_id from policies) as run
order by share

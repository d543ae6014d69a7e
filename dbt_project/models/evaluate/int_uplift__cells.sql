{% set keys = uplift.ranking_keys() | join(', ') %}

with

sums as (
    select
        *,
        sum(size * mean_score) over (partition by {{ keys }}) / sum(size) over (partition by {{ keys }}) as overall_score
    from {{ ref('uplift', 'int_uplift__cell_sums') }}
),

cells as (
    select
        {{ keys }},
        cell,
        sum(size) as n,
        sum(case when is_treated then n else 0 end) as n_treated,
        sum(case when not is_treated then n else 0 end) as n_control,
        sum(g) as g,
        sum(sg) as sg,
        sum(size * mean_score) / sum(size) as score,
        min(overall_score) as overall_score,
        sum(size * (score_variance + power(mean_score - overall_score, 2))) as score_squares,
        min(lowest) as lowest,
        max(highest) as highest,
        sum(n_below_zero) as n_below_zero,
        sum(n_above_zero) as n_above_zero
    from sums
    group by {{ keys }}, cell
),

placed as (
    select
        *,
        sum(n) over (partition by {{ keys }} order by cell) - n as n_above,
        sum(g) over (partition by {{ keys }} order by cell) - g as g_above
    from cells
)

select
    placed.*,
    n_ranked,
    mean_g,
    step_weight,
    (n_above + n / 2) / n_ranked as mid_share,
    -- Tied scores stay together, in the decile of their mid-rank.
    cast(least(ceil(10 * (n_above + (n + 1) / 2) / n_ranked), 10) as int) as decile
from placed
inner join {{ ref('uplift', 'int_uplift__rank_totals') }} using (outcome_id, arm_id, step)

{% set keys = 'outcome_id, arm_id, learner_id' %}

with

cells as (
    select * from {{ ref('uplift', 'int_uplift__cells') }}
    where is_test
),

areas as (
    select
        {{ keys }},
        sum(qini_part) / power(min(n_ranked), 2) as qini,
        sum(autoc_part) / min(n_ranked) as autoc
    from {{ ref('uplift', 'int_uplift__rank_marks') }}
    where is_test
    group by {{ keys }}
),

fits as (
    select
        {{ keys }},
        count(*) > 1 as varies,
        min(mean_g) as average,
        sum(score_squares) / sum(n) as score_variance,
        sum(sg - overall_score * g) / sum(n) as covariance,
        power(min(overall_score - mean_g), 2) as miss
    from cells
    group by {{ keys }}
),

metrics as (
    select
        {{ keys }},
        {{ uplift.stack('position', {
            'metric': ["'qini'", "'auuc'", "'autoc'", "'dr_loss'", "'calibration_slope'"],
            'value': [
                'qini',
                'qini + average / 2',
                'case when varies then autoc else 0e0 end',
                'score_variance - 2 * covariance + miss',
                'case when varies then covariance / nullif(score_variance, 0) end',
            ],
        }) }}
    from areas
    inner join fits using ({{ keys }})
),

shaped as (
    select
        cells.*,
        (g_above + g / 2) / n_ranked as gain_so_far,
        -- The mean of -ln(share) over the cell, less its mean of 1 over the ranking.
        (n_above * ln(greatest(n_above, 1) / n_ranked) - (n_above + n) * ln((n_above + n) / n_ranked)) / n as log_weight,
        case when varies then (score - overall_score) / nullif(score_variance, 0) end as leverage,
        covariance
    from cells
    inner join fits using ({{ keys }})
),

terms as (
    select
        {{ keys }},
        cell,
        {{ uplift.stack('position', {
            'slope': ['0.5 - mid_share', '1 - mid_share', 'log_weight', '2 * (mean_g - score)', 'leverage'],
            'level': [
                'gain_so_far', 'gain_so_far', '-log_weight * mean_g', 'score * score',
                '-leverage * (mean_g + covariance * leverage)',
            ],
        }) }}
    from shaped
),

errors as (
    {{ uplift.influence_error('terms', ['position']) }}
)

select {{ keys }}, position, metric, value, se, lean, df
from metrics
left join errors using ({{ keys }}, position)

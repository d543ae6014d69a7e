{#- What identifies one ranking. Different steps' scores come from different models, so each is ranked alone. -#}
{% macro ranking_keys() %}{{ return(['outcome_id', 'arm_id', 'learner_id', 'step']) }}{% endmacro %}


{#- Scores that agree to 12 decimals are tied, so 0.3 and 0.1 + 0.2 rank alike. -#}
{% macro rank_score(score, direction) -%}
    (round({{ direction }} * {{ score }}, 12) + 0e0)
{%- endmacro %}


{#- A weight in steps of 1/4096, so that running totals are exact and every engine cuts a ranking alike. -#}
{% macro rank_weight() -%}
    (greatest(round(weight * 4096), 1) / 4096e0)
{%- endmacro %}


{#- How many of the descending cuts <prefix>1, <prefix>2, ... lie above `score`. -#}
{% macro cuts_above(score, prefix) -%}
    ({% for at in range(1, 10) %}cast({{ score }} < {{ prefix }}{{ at }} as int){{ ' + ' if not loop.last }}{% endfor %})
{%- endmacro %}


{#- The share of a cell's rows that are in the top `share`. Tied rows count in proportion. -#}
{% macro share_inside(share) -%}
    greatest(0, least(1, ({{ share }} * n_ranked - n_above) / n))
{%- endmacro %}


{#- For each outcome, arm, ranker and `keys`, the error of a statistic to which each test row adds
    slope * g + level. `terms` has those two for each ranking, `keys` and cell. -#}
{% macro influence_error(terms, keys) %}
    with

    sums as (
        select outcome_id, arm_id, learner_id, step, cell, cluster_id, sum(n) as n_rows
            {%- for column in ['size', 'nn', 'g', 'gn', 'gg', 'unseen', 'skew'] %}, sum({{ column }}) as {{ column }}{% endfor %}
        from {{ ref('uplift', 'int_uplift__test_sums') }}
        group by all
    ),

    influences as (
        select
            outcome_id,
            arm_id,
            learner_id,
            {{ keys | join(', ') }},
            cluster_id,
            n_rows,
            size as n,
            nn,
            slope * g + level * size as total,
            slope * gn + level * nn as tn,
            slope * slope * gg + level * (2 * slope * gn + level * nn) as tt,
            slope * slope * unseen as unseen,
            slope * slope * slope * skew as skew
        from {{ terms }}
        inner join sums using (outcome_id, arm_id, learner_id, step, cell)
    )

    select * from (
        {{ uplift.mean_with_error('influences', ['outcome_id', 'arm_id', 'learner_id'] + keys, has_lone_rows=true) }}
    ) as errors
{% endmacro %}


{#- The information at which the verdict's test reaches `z`: rows, times the variance of the true uplift over that
    of the scores. A perfect ranking has z = 0.85 * sqrt(information). A learned one has the share
    sqrt(information / (information + to_learn)) of that, and more features leave more to learn. -#}
{% macro information(z) -%}
    {%- set to_learn = '(10 + 8 * ln(%de0))' % ([uplift.study().features | length, 1] | max) -%}
    (power({{ z }}, 2) + sqrt(power({{ z }}, 4) + 4 * 0.72e0 * power({{ z }}, 2) * {{ to_learn }}))
{%- endmacro %}

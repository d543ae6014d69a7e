-- Over the test rows, or those among about 100,000 units.
{% set count = uplift.study().rankers | length %}
{% set pairs = {'learner_id': [], 'other_id': [], 'pearson': [], 'spearman': []} %}
{% for a in range(count) %}{% for b in range(count) if a != b %}
    {% do pairs.learner_id.append(a) %}
    {% do pairs.other_id.append(b) %}
    {% do pairs.pearson.append('pearson_' ~ [a, b] | sort | join('_')) %}
    {% do pairs.spearman.append('spearman_' ~ [a, b] | sort | join('_')) %}
{% endfor %}{% endfor %}

with

rankers as (
    select * from {{ ref('uplift', 'int_uplift__rankers') }}
),

sampled as (
    select
        outcome_id,
        arm_id
        {% for at in range(count) %}, {{ uplift.rank_score('score_' ~ at, 1) }} as score_{{ at }}{% endfor %}
    from {{ ref('uplift', 'int_uplift__scored_rows') }}
    where step > 0 and draw * (select max(n_units) from rankers) < 1e5
),

ranked as (
    select
        *
        {% for at in range(count) %}
            {% set window = 'over (partition by outcome_id, arm_id order by score_' ~ at ~ ')' %}
            -- Twice the mid-rank.
            , case when score_{{ at }} is not null then rank() {{ window }} + count(*) {{ window }} end as rank_{{ at }}
        {% endfor %}
    from sampled
),

correlations as (
    select
        outcome_id,
        arm_id
        {% for a in range(count) %}{% for b in range(a + 1, count) %}
            {% for name, column in {'pearson': 'score', 'spearman': 'rank'}.items() %}
                , covar_pop({{ column }}_{{ a }}, {{ column }}_{{ b }})
                / nullif(stddev_pop({{ column }}_{{ a }}) * stddev_pop({{ column }}_{{ b }}), 0) as {{ name }}_{{ a }}_{{ b }}
            {% endfor %}
        {% endfor %}{% endfor %}
    from ranked
    where score_0 is not null
    group by outcome_id, arm_id
),

pairs as (
    select
        outcome_id,
        arm_id,
        {{ uplift.stack('position', pairs if count > 1 else dict.fromkeys(pairs, [-1])) }}
    from correlations
)

select
    study,
    run_id,
    outcome,
    arm,
    learner as learner_a,
    learner_b,
    cast(pearson as double) as pearson,
    cast(spearman as double) as spearman
from pairs
inner join rankers using (outcome_id, arm_id, learner_id)
inner join (select distinct learner_id as other_id, learner as learner_b from rankers) as others using (other_id)
order by outcome_id, arm_id, position

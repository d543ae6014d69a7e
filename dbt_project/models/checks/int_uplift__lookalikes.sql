{% set study = uplift.study() %}
{% set features, outcomes = [], [] %}
{% for position in range(0, study.features | length, 1 + study.features | length // 200) %}
    {% do features.append('f' ~ position) %}
{% endfor %}
{% for outcome in study.outcomes %}{% do outcomes.append('y' ~ loop.index0) %}{% endfor %}

{#- Each way to match rows: on which columns, and which others to compare among the rows that match. -#}
{% set quarters = features | slice(4) | select | list %}
{% set ways = [{'on': 'outcomes only', 'key': ['outcomes'], 'rest': 'outcomes'}] %}
{% do ways.append({'on': 'outcomes', 'key': ['outcomes'], 'rest': 'features'}) if features %}
{% for bits in range(1, 2 ** (quarters | length)) %}
    {% set key = [] %}
    {% for quarter in range(quarters | length) if (bits // 2 ** quarter) % 2 %}
        {% do key.append('quarter_' ~ quarter) %}
    {% endfor %}
    {% do ways.append({'on': 'all features' if loop.last else 'some features', 'key': key, 'rest': 'outcomes'}) %}
{% endfor %}
{% set keys, names = [], [] %}
{% for way in ways %}
    {% do keys.append('key_' ~ loop.index0) %}
    {% do names.append([loop.index0, way.on]) %}
{% endfor %}

with

-- Copies within a cluster do no harm, since errors and splits go by cluster.
shares as (
    select
        stratum_id,
        arm_id,
        cast(count(*) as double) / sum(count(*)) over (partition by stratum_id) as share,
        count(*) as n
    from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used' and cluster is null
    group by stratum_id, arm_id
),

size as (
    select sum(n) as n_rows, least(5e4 / nullif(sum(n), 0), 1e0) as sampled_share from shares
),

fingerprints as (
    select
        line,
        stratum_id,
        arm_id,
        logged_probability,
        {% for quarter in quarters %}
            {{ uplift.fingerprint(quarter) }} as quarter_{{ loop.index0 }},
        {% endfor %}
        {{ uplift.fingerprint(features) }} as features,
        {{ uplift.fingerprint(outcomes + ['weight']) }} as outcomes
    from {{ ref('uplift', 'int_uplift__accounted_rows') }}
    where reason = 'used' and cluster is null
),

keyed as (
    select
        {% for way in ways %}
            {{ uplift.fingerprint(way.key + ['stratum_id']) }} as key_{{ loop.index0 }},
        {% endfor %}
        *
    from fingerprints
),

-- A large study is sampled by key, which keeps a row and its copies together.
stacked as (
    select
        line,
        stratum_id,
        arm_id,
        logged_probability,
        {{ uplift.stack('way_id', {'match_key': keys, 'rest': ways | map(attribute='rest') | list}) }}
    from keyed
    where least({{ keys | join(', ') }}, 1e0) <= (select sampled_share from size)
),

cells as (
    select
        way_id,
        match_key,
        arm_id,
        rest,
        count(*) as n,
        avg(coalesce(logged_probability, share)) as chance_of_arm,
        min(line) as first_line,
        max(line) as last_line
    from stacked
    inner join shares using (stratum_id, arm_id)
    where match_key <= (select sampled_share from size)
    group by way_id, match_key, arm_id, rest
),

multiples as (
    select
        way_id,
        count(*) as n_cells,
        bool_and(n % 2 = 0) or bool_and(n % 3 = 0) or bool_and(n % 5 = 0) or bool_and(n % 7 = 0) as is_multiplied,
        min(first_line) as first_line,
        min_by(last_line, first_line) as last_line
    from cells
    group by way_id
),

-- A large set of matching rows is a kind of customer, not one customer's copies.
small_sets as (
    select * from (select *, sum(n) over (partition by way_id, match_key) as set_size from cells) as sized
    where set_size between 2 and 8
),

sets as (
    select
        way_id,
        sum(n) as n,
        min(arm_id) != max(arm_id) as mixes_arms,
        1 - sum(n * power(chance_of_arm, set_size - 1)) / sum(n) as chance_of_mixing_arms,
        min(rest) != max(rest) as mixes_rest,
        1 - sum(n * power(chance_of_rest, set_size - 1)) / sum(n) as chance_of_mixing_rest,
        min(first_line) as first_line,
        max(last_line) as last_line
    from (
        select
            *,
            cast(sum(n) over (partition by way_id, rest) as double) / sum(n) over (partition by way_id) as chance_of_rest
        from small_sets
    ) as with_chances
    group by way_id, match_key
),

totals as (
    select
        way_id,
        count(*) as n_sets,
        sum(n) as n_in_sets,
        count(*) filter (where mixes_arms) as n_mixing_arms,
        sum(chance_of_mixing_arms) as expected_mixing_arms,
        count(*) filter (where mixes_rest) as n_mixing_rest,
        sum(chance_of_mixing_rest) as expected_mixing_rest,
        min(first_line) filter (where not mixes_arms) as first_line,
        min_by(last_line, first_line) filter (where not mixes_arms) as last_line
    from sets
    group by way_id
)

select
    way_id,
    matched_on,
    n_rows * sampled_share as n_sampled,
    n_cells,
    is_multiplied,
    n_sets,
    n_in_sets,
    n_mixing_arms,
    expected_mixing_arms,
    n_mixing_rest,
    expected_mixing_rest,
    case when is_multiplied then multiples.first_line else totals.first_line end as first_line,
    case when is_multiplied then multiples.last_line else totals.last_line end as last_line
from multiples
left join totals using (way_id)
inner join ({{ uplift.constants({'way_id': 'int', 'matched_on': 'string'}, names) }}) as ways using (way_id)
cross join size

{% set study = uplift.study() %}
{% set names, targets = [], [] %}
{% for outcome in study.outcomes %}
    {% do names.append([loop.index0, "the outcome '" ~ outcome.column ~ "'"]) %}
    {% do targets.append('y' ~ loop.index0) %}
{% endfor %}
{% do names.append([targets | length, 'the treatment']) %}

with

sampled as (
    select
        *,
        {{ uplift.stack('target_id', {'y': targets + ['cast(given_arm > 0 as double)']}) }}
    from {{ ref('uplift', 'int_uplift__encoded') }}
    where draw * (select max(n_units) from {{ ref('uplift', 'int_uplift__arms') }}) < 2e4
),

feature_rows as (
    {{ uplift.feature_rows('sampled', ['target_id', 'y']) }}
),

bands as (
    select
        feature_id,
        target_id,
        count(*) as n,
        count(*) filter (where y != 0) as n_nonzero,
        sum(y) as y,
        sum(y * y) as yy,
        sum(y * y * y * y) as yyyy,
        sum(coalesce(value, 0)) as x,
        coalesce(sum(value * value), 0) as xx,
        sum(coalesce(value, 0) * y) as xy
    from feature_rows
    where y is not null
    group by feature_id, target_id, band
),

sums as (
    select
        feature_id,
        target_id,
        sum(n) as n,
        count(*) as n_bands,
        sum(yy - y * y / n) as within,
        {{ uplift.beyond_rounding('sum(yy) - power(sum(y), 2) / sum(n)', 'sum(yy)') }} as syy,
        {{ uplift.beyond_rounding('sum(xx) - power(sum(x), 2) / sum(n)', 'sum(xx)') }} as sxx,
        sum(xy) - sum(x) * sum(y) / sum(n) as sxy,
        sum(n_nonzero) as n_nonzero,
        sum(yy) as squares,
        sum(yyyy) as fourths,
        (select sum(n_groups) from {{ ref('uplift', 'int_uplift__arms') }}) as n_groups
    from bands
    group by feature_id, target_id
),

fits as (
    select
        *,
        greatest(1 - within / (n - n_bands) / (syy / (n - 1)), sxy * sxy / sxx / syy) as explained
    from sums
    -- With few rows or events, a feature can fit by chance. Many bands fit the arms of a few clusters.
    where
        n >= n_bands + 20 and n_nonzero >= 5
        and (target_id < {{ targets | length }} or n_bands <= 2 or n_groups >= n_bands + 10)
)

select
    feature,
    target_id,
    target,
    explained
from fits
inner join {{ ref('uplift', 'int_uplift__features') }} using (feature_id)
inner join ({{ uplift.constants({'target_id': 'int', 'target': 'string'}, names) }}) as targets using (target_id)
where {{ uplift.gives_away('(1 - explained)', 'squares', 'fourths', 'n_groups') }}

{% set features = ref('uplift', 'int_uplift__features') %}
{% set arms = ref('uplift', 'int_uplift__arms') %}
{#- A tail is the outer 1% of a feature's values, or 20 of them in a small study. -#}
{% set n_units = uplift.fetch(arms, 'coalesce(max(n_units), 0) as n') | map(attribute='n') | sum | int %}
{% set tail = 20 / ([80, [n_units, 2000] | min] | max) %}
{#- Any level's value is 0. -#}
{% set values = [] %}
{% for feature in uplift.fetch(features, rest='order by feature_id') %}
    {% set column = 'f' ~ loop.index0 %}
    {% do values.append('case when ' ~ column ~ ' is not null then 0e0 end' if feature.kind == 'category' else column) %}
{% endfor %}

with

cells as (
    select {{ uplift.stack('feature_id', {'value': values or ['0e0']}) }}
    from {{ ref('uplift', 'int_uplift__units') }}
    where draw * (select max(n_units) from {{ arms }}) < {{ uplift.population_rows(uplift.study()) }}
),

seen as (
    select
        feature_id,
        count(*) as n,
        count(value) < count(*) as has_missing,
        bool_and(value = floor(value)) as is_whole,
        min(value) as lowest,
        max(value) as highest,
        percentile_cont({{ tail }}) within group (order by value) - min(value) as low_tail,
        max(value) - percentile_cont({{ 1 - tail }}) within group (order by value) as high_tail
    from cells
    group by feature_id
),

levels as (
    select feature_id, count(distinct level_key) as n_levels
    from {{ ref('uplift', 'int_uplift__spellings') }}
    group by feature_id
),

-- How far an ordinary new extreme may go: as far again as the tail, or past a sharp end by a tenth of
-- the range or of the end itself, whichever is less. Dates move on, so they have no limits.
margins as (
    select
        *,
        coalesce(n_levels = 1, kind = 'number' and lowest = highest, false) as is_constant,
        {% for side, edge in {'low': 'lowest', 'high': 'highest'}.items() %}
            case when kind = 'number' then
                greatest({{ side }}_tail, least(highest - lowest, abs({{ edge }})) / 10) + 1e-6 * abs({{ edge }})
            end as {{ side }}_margin{{ ',' if not loop.last }}
        {% endfor %}
    from {{ features }}
    inner join seen using (feature_id)
    left join levels using (feature_id)
),

-- Among many features that never varied, some are just rare flags, and one row proves nothing.
judged as (
    select
        *,
        not is_constant or sum(cast(is_constant as int)) over () <= 2 + n / 1000 as judges_single_rows
    from margins
)

select
    feature_id,
    n,
    has_missing,
    kind = 'category' and is_constant and judges_single_rows as has_one_level,
    lowest,
    highest,
    lowest - low_margin as near_low,
    -- A year may always be the next one.
    highest + greatest(high_margin, case when is_whole and lowest > 1900 and highest < 2100 then 1 end) as near_high,
    case when judges_single_rows then lowest - 3 * low_margin end as far_low,
    case
        when judges_single_rows and kind = 'number'
            -- A count may always be one higher.
            then highest + greatest(3 * high_margin, cast(is_whole and not is_constant as int))
    end as far_high
from judged

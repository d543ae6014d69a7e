{% set ranges = ref('uplift', 'int_uplift__ranges') %}
{% set new_rows = ref('uplift', 'stg_uplift__new_rows') %}
{% set strata = [] %}
{% set study = uplift.study() %}
{% for name in study.features %}{% do strata.append(loop.index0) if name in study.treatment.strata %}{% endfor %}

with

-- A model from 0.1.0 stored no ranges.
ranges as (
    {% if uplift.fetch(ranges, 'feature_id', 'limit 1') %}
        select * from {{ ranges }}
    {% else %}
        {{ uplift.constants({
            'feature_id': 'int', 'n': 'int', 'has_missing': 'boolean', 'has_one_level': 'boolean',
            'lowest': 'double', 'highest': 'double', 'near_low': 'double', 'near_high': 'double',
            'far_low': 'double', 'far_high': 'double',
        }, []) }}
    {% endif %}
),

cells as (
    select {{ uplift.feature_values() }}
    from {{ new_rows }}
    where is_eligible
),

counts as (
    select
        feature_id,
        -- A kind is common from 2% of the rows, and from more where a small study could miss that many.
        greatest(5, count(*) * greatest(2e-2, 1e1 / min(n))) as n_common,
        count(*) - count(value) as n_missing,
        count(*) filter (where value < near_low) as n_low,
        count(*) filter (where value > near_high) as n_high,
        min(value) as new_lowest,
        max(value) as new_highest
    from cells
    inner join ranges using (feature_id)
    group by feature_id
),

features as (
    select * from counts inner join ranges using (feature_id)
),

new_levels as (
    select feature_id, level_key, sum(n) as n_new
    from {{ ref('uplift', 'int_uplift__new_spellings') }}
    where level is null and n > 0
    group by feature_id, level_key
),

kinds as (
    select
        feature_id,
        cast(null as double) as low,
        case when n_low >= n_common then lowest else far_low end as high,
        cast(null as string) as level_key,
        true as is_inside
    from features
    where n_low >= n_common or new_lowest < far_low

    union all

    select feature_id, case when n_high >= n_common then highest else far_high end, null, null, true
    from features
    where n_high >= n_common or new_highest > far_high

    union all

    select feature_id, null, null, null, false
    from features
    where n_missing >= n_common and not has_missing

    union all

    select feature_id, null, null, level_key, true
    from new_levels
    inner join features using (feature_id)
    where n_new >= n_common or has_one_level
)

select
    *,
    row_number() over (order by feature_id) as gap_id,
    cast(null as int) as arm_id,
    cast(null as double) as coefficient,
    cast(null as double) as centre
from kinds
-- A new week or campaign is a new stratum, not a new kind of customer.
where feature_id not in ({{ strata | join(', ') or -1 }})

{% set keys = ['sample', 'arm_id', 'feature_id'] %}

with

features as (
    select * from {{ ref('uplift', 'int_uplift__features') }}
),

sides as (
    select
        cells.sample,
        arms.arm_id,
        cells.given_arm > 0 as is_treated,
        coalesce(cells.cluster_id, -1) as pool,
        {% for column in ['feature_id', 'band', 'cluster_id', 'n', 'w', 'wy', 'ww', 'wwy', 'wwyy', 'wyy'] %}
            cells.{{ column }},
        {% endfor %}
        features.kind = 'category' or cells.band = -1 as is_level,
        cells.lowest = cells.highest and cells.lowest in (0, 1) as is_bit
    from {{ ref('uplift', 'int_uplift__feature_cells') }} as cells
    inner join features on cells.feature_id = features.feature_id
    inner join {{ ref('uplift', 'int_uplift__arms') }} as arms
        on cells.given_arm in (0, arms.arm_id) and coalesce(cells.arm_id, arms.arm_id) = arms.arm_id
    where arms.arm_id > 0
),

wholes as (
    select {{ keys | join(', ') }}, is_treated, pool, cluster_id, sum(n) as n, sum(w) as w, sum(ww) as ww
    from sides
    group by all
),

cells as (
    select {{ keys | join(', ') }}, -2 as band, is_treated, cluster_id, n, w, wy, ww, wwy, wwyy, wyy, 0e0 as cubes, is_bit
    from sides
    where not is_level

    union all

    select
        {{ keys | join(', ') }},
        band,
        is_treated,
        wholes.cluster_id,
        wholes.n,
        wholes.w,
        coalesce(sides.w, 0) as wy,
        wholes.ww,
        coalesce(sides.ww, 0) as wwy,
        coalesce(sides.ww, 0) as wwyy,
        coalesce(sides.w, 0) as wyy,
        0e0 as cubes,
        true as is_bit
    from wholes
    inner join (select distinct feature_id, band from sides where is_level) as levels using (feature_id)
    left join sides using ({{ keys | join(', ') }}, band, is_treated, pool)
),

differences as (
    {{ uplift.difference_in_means('cells', keys + ['band']) }}
),

-- A 0/1 column's variance is p(1 - p); any other's is the sample variance.
side_variances as (
    select
        {{ keys | join(', ') }},
        band,
        is_treated,
        bool_and(bool_and(is_bit)) over (partition by feature_id, band) as is_binary,
        coalesce({{ uplift.beyond_rounding('sum(wyy) - power(sum(wy), 2) / sum(w)', 'sum(wyy)') }}, 0) / sum(w)
            as spread,
        1 - sum(ww) / power(sum(w), 2) as correction
    from cells
    group by {{ keys | join(', ') }}, band, is_treated
),

variances as (
    select
        {{ keys | join(', ') }},
        band,
        bool_and(is_binary) as is_binary,
        {% for side, test in {'treated': 'is_treated', 'control': 'not is_treated'}.items() %}
            max(case when is_binary then spread else spread / nullif(correction, 0) end) filter (where {{ test }})
                as variance_{{ side }}{{ ',' if not loop.last }}
        {% endfor %}
    from side_variances
    group by {{ keys | join(', ') }}, band
),

-- The yardstick comes from the raw sample and stays fixed.
yardsticks as (
    select
        arm_id,
        feature_id,
        band,
        nullif(sqrt(coalesce(
            {{ 'nullif(variance_treated, 0),' if uplift.study().design == 'observational' }}
            (variance_treated + variance_control) / 2
        )), 0) as sd
    from variances
    where sample = 'raw'
)

select
    differences.*,
    feature,
    level,
    uplift / sd as smd,
    case when not is_binary then variance_treated / nullif(variance_control, 0) end as variance_ratio,
    {{ uplift.p_value('uplift / test_se') }} as p_value
from differences
inner join variances using ({{ keys | join(', ') }}, band)
inner join yardsticks using (arm_id, feature_id, band)
inner join features using (feature_id)
left join {{ ref('uplift', 'int_uplift__bands') }} using (feature_id, band)

{{ config(materialized='view') }}

with

-- An arm that has not been seen yet counts as having mean 0.
means as (
    select
        *,
        nt + nc as width,
        nt_so_far + nc_so_far as k,
        coalesce((yt_so_far - yt) / nullif(nt_so_far - nt, 0), 0) as treated_before,
        coalesce((yc_so_far - yc) / nullif(nc_so_far - nc, 0), 0) as control_before,
        coalesce(yt_so_far / nullif(nt_so_far, 0), 0) as treated_after,
        coalesce(yc_so_far / nullif(nc_so_far, 0), 0) as control_after
    from {{ ref('uplift', 'int_uplift__ties') }}
),

points as (
    select
        *,
        (treated_before - control_before) * (nt_so_far - nt) as qini_before,
        (treated_after - control_after) * nt_so_far as qini_after,
        (treated_before - control_before) * (k - width) as gain_before,
        (treated_after - control_after) * k as gain_after
    from means
)

-- scikit-uplift takes trapezoids. causalml sums over rows, and fills the curve linearly up to its first defined point.
select
    *,
    width * (qini_before + qini_after) / 2 as qini_area,
    width * (gain_before + gain_after) / 2 as gain_area,
    case
        when nc_so_far = 0 then 0
        when nc_so_far = nc then qini_after * (k + 1) / 2
        else (width * (qini_before + qini_after) + qini_after - qini_before) / 2
    end as qini_sum,
    case
        when nc_so_far = 0 or nt_so_far = 0 then 0
        when nc_so_far = nc or nt_so_far = nt then gain_after * (k + 1) * (2 * k + 1) / (6 * k)
        else (width * (gain_before + gain_after) + gain_after - gain_before) / 2
    end as gain_sum
from points

select
    {{ uplift.ranking_keys() | join(', ') }},
    cell,
    is_treated,
    {{ uplift.pool('cluster_id') }} as cluster_id,
    {{ uplift.moments('y', 'side_weight', 'residual') }},
    sum(size) as size,
    sum(size * size) as nn,
    sum(size * g) as g,
    sum(size * size * g) as gn,
    sum(size * size * g * g) as gg,
    sum(size * score * g) as sg,
    sum(unseen) as unseen,
    sum(good_skew) as skew,
    sum(size * score) / sum(size) as mean_score,
    case
        when min(score) = max(score) then 0
        else greatest(sum(size * score * score) / sum(size) - power(sum(size * score) / sum(size), 2), 0)
    end as score_variance,
    min(score) as lowest,
    max(score) as highest,
    sum(case when score < 0 then size else 0 end) as n_below_zero,
    sum(case when score > 0 then size else 0 end) as n_above_zero
from (
    select *, case when is_treated is null then 1 else balancing_weight end as side_weight
    from {{ ref('uplift', 'int_uplift__placed_rows') }}
) as placed
group by {{ uplift.ranking_keys() | join(', ') }}, cell, is_treated, {{ uplift.pool('cluster_id') }}

select
    {{ uplift.ranking_keys() | join(', ') }},
    cell,
    is_treated,
    {{ uplift.pool('cluster_id') }} as cluster_id,
    {{ uplift.moments('y', 'weight') }},
    sum(g) as g,
    sum(g * g) as gg,
    sum(score * g) as sg,
    avg(score) as mean_score,
    var_pop(score) as score_variance,
    min(score) as lowest,
    max(score) as highest,
    count(*) filter (where score < 0) as n_below_zero,
    count(*) filter (where score > 0) as n_above_zero
from (
    select
        {{ uplift.ranking_keys() | join(', ') }}, cell, is_treated, cluster_id, y, g, score,
        case when is_treated is null then 1 else weight end as weight
    from {{ ref('uplift', 'int_uplift__placed_rows') }}
) as placed
group by all

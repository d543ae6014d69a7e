{#- For each `keys`: a weighted mean of doubly robust scores, with se, df and lean, by the same jackknife
    as `difference_in_means`. `cells` has cluster_id, and for some rows their weight `n`, their weighted
    `total`, and their `unseen` and `skew`: those of int_uplift__dr_scores, times the square and the cube
    of whatever the score was multiplied by.

    With `has_lone_rows`, rows with no cluster_id are independent, and `cells` also has their number `n_rows`
    and the sums over them of n * n, total * n and total * total: `nn`, `tn` and `tt`. -#}
{% macro mean_with_error(cells, keys, has_lone_rows=false) %}
    {%- set keys = keys | join(', ') -%}
    with

    clusters as (
        select
            {{ keys }},
            cluster_id,
            {%- for column in ['n_rows', 'nn', 'tn', 'tt'] %}
            {{ 'sum(' ~ column ~ ')' if has_lone_rows else '0e0' }} as {{ column }},
            {%- endfor %}
            sum(cast(n as double)) as n,
            sum(total) as total,
            sum(unseen) as unseen,
            sum(skew) as skew
        from {{ cells }}
        where n > 0
        group by {{ keys }}, cluster_id
    ),

    means as (
        select
            {{ keys }},
            sum(n) as size,
            sum(total) / sum(n) as mean,
            cast(sum(case when cluster_id is null then n_rows else 1 end) as double) as n_groups
        from clusters
        group by {{ keys }}
    ),

    spreads as (
        select
            {{ keys }},
            size,
            mean,
            n_groups,
            sum(case
                when cluster_id is null
                    then (tt - mean * (2 * tn - mean * nn)) / (size * size) * n_groups / nullif(n_groups - 1, 0)
                else power((total - mean * n) / nullif(size - n, 0), 2) * (1 - 1 / n_groups)
            end) as spread,
            sum(case when cluster_id is null then tt else total * total end) / (size * size) as raw,
            size * size / sum(case when cluster_id is null then nn else n * n end) as effective_groups,
            coalesce(sum(unseen), 0) / power(size, 2) as unseen,
            coalesce(sum(skew), 0) / power(size, 3) as skew
        from clusters
        inner join means using ({{ keys }})
        group by {{ keys }}, size, mean, n_groups
    ),

    estimates as (
        select *, case when n_groups > 1 then {{ uplift.beyond_rounding('spread', 'raw') }} end as variance from spreads
    )

    select {{ keys }}, size as n, mean, se, lean, case when n_groups > 1 then greatest(effective_groups - 1, 1) end as df
    from ({{ uplift.allow_for_skew('estimates') }}) as allowed
{% endmacro %}

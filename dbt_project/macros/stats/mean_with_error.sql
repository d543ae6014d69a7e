{#- For each `keys`: a mean with its cluster-robust error. `cells` has cluster_id, and for some rows
    their count `n`, their `total` and their sum of `squares`. Rows with no cluster_id are independent. -#}
{% macro mean_with_error(cells, keys) %}
    {%- set keys = keys | join(', ') -%}
    with

    clusters as (
        select
            {{ keys }},
            cluster_id,
            sum(cast(n as double)) as n,
            sum(total) as total,
            sum(squares) as squares
        from {{ cells }}
        where n > 0
        group by {{ keys }}, cluster_id
    ),

    sums as (
        select
            {{ keys }},
            sum(n) as n,
            sum(total) / sum(n) as mean,
            sum(case when cluster_id is null then n else 1 end) as n_groups,
            sum(case when cluster_id is null then squares else total * total end) as tt,
            sum(case when cluster_id is null then total else total * n end) as tn,
            sum(case when cluster_id is null then n else n * n end) as nn
        from clusters
        group by {{ keys }}
    )

    select
        {{ keys }},
        n,
        mean,
        sqrt(
            {{ uplift.beyond_rounding('tt - mean * (2 * tn - mean * nn)', 'tt') }}
            * n_groups / nullif(n_groups - 1, 0)
        ) / n as se,
        nullif(n_groups - 1, 0) as df
    from sums
{% endmacro %}

{#- The sums that `difference_in_means` needs of a group of rows. -#}
{% macro moments(y, weight='1e0') -%}
    count(*) filter (where {{ y }} is not null and {{ weight }} > 0) as n,
    coalesce(sum({{ weight }}) filter (where {{ y }} is not null), 0) as w,
    coalesce(sum({{ weight }} * {{ y }}), 0) as wy,
    coalesce(sum({{ weight }} * {{ weight }}) filter (where {{ y }} is not null), 0) as ww,
    coalesce(sum({{ weight }} * {{ weight }} * {{ y }}), 0) as wwy,
    coalesce(sum({{ weight }} * {{ weight }} * {{ y }} * {{ y }}), 0) as wwyy
{%- endmacro %}


{#- For each `keys`: the weighted treated mean less the control mean, with a cluster-robust error.
    `cells` has is_treated, cluster_id and `moments`. Rows with no cluster_id are independent, so
    with no clusters or weights this is Welch's test. `test_se` is no less than the error with pooled
    variances: a small arm that has few events by chance also seems to vary little. -#}
{% macro difference_in_means(cells, keys) %}
    {%- set keys = keys | join(', ') -%}
    {%- set sides = {'treated': 'is_treated', 'control': 'not is_treated'} -%}
    with

    clusters as (
        select
            {{ keys }},
            cluster_id
            {%- for side, test in sides.items() %}{% for sum in ['n', 'w', 'wy', 'ww', 'wwy', 'wwyy'] %},
            sum(case when {{ test }} then cast({{ sum }} as double) else 0 end) as {{ sum }}_{{ side }}
            {%- endfor %}{% endfor %}
        from {{ cells }}
        group by {{ keys }}, cluster_id
    ),

    means as (
        select
            {{ keys }}
            {%- for side in sides %},
            sum(w_{{ side }}) as total_{{ side }},
            sum(wy_{{ side }}) / nullif(sum(w_{{ side }}), 0) as mean_{{ side }}
            {%- endfor %}
        from clusters
        group by {{ keys }}
    ),

    spreads as (
        select
            {{ keys }},
            {%- for side in sides %}
            mean_{{ side }},
            cast(sum(n_{{ side }}) as bigint) as n_{{ side }},
            sum(case when cluster_id is null then n_{{ side }} else sign(n_{{ side }}) end) as groups_{{ side }},
            sum(wwyy_{{ side }}) / nullif(power(total_{{ side }}, 2), 0) as raw_{{ side }},
            sum(case
                when cluster_id is null
                    then wwyy_{{ side }} - mean_{{ side }} * (2 * wwy_{{ side }} - mean_{{ side }} * ww_{{ side }})
                else power(wy_{{ side }} - mean_{{ side }} * w_{{ side }}, 2)
            end) / nullif(power(total_{{ side }}, 2), 0) as spread_{{ side }},
            {%- endfor %}
            sum(case
                when cluster_id is null then 0
                else (wy_treated - mean_treated * w_treated) * (wy_control - mean_control * w_control)
            end) / nullif(total_treated * total_control, 0) as shared
        from clusters
        inner join means using ({{ keys }})
        group by {{ keys }}, mean_treated, mean_control, total_treated, total_control
    ),

    corrected as (
        select
            *
            {%- for side in sides %},
            {{ uplift.beyond_rounding('spread_' ~ side, 'raw_' ~ side) }}
            * groups_{{ side }} / nullif(groups_{{ side }} - 1, 0) as own_{{ side }}
            {%- endfor %}
        from spreads
    ),

    -- An arm that shows no variation, such as 20 controls of whom none bought, borrows the other's.
    variances as (
        select
            *,
            coalesce(own_treated, own_control * n_control / nullif(n_treated, 0)) as v_treated,
            coalesce(own_control, own_treated * n_treated / nullif(n_control, 0)) as v_control,
            least(groups_treated, groups_control) > 1 as has_error
        from corrected
    )

    select
        {{ keys }},
        n_treated,
        n_control,
        mean_treated,
        mean_control,
        mean_treated - mean_control as uplift,
        case
            when has_error and v_treated + v_control > 2 * shared
                then sqrt(v_treated + v_control - 2 * shared)
        end as se,
        case
            when has_error
                then sqrt(nullif(greatest(
                    v_treated + v_control - 2 * shared,
                    v_treated * n_treated / n_control + v_control * n_control / n_treated - 2 * shared,
                    0
                ), 0))
        end as test_se,
        case
            when has_error
                then power(v_treated + v_control, 2) / (
                    v_treated * v_treated / (groups_treated - 1)
                    + v_control * v_control / (groups_control - 1)
                )
        end as df
    from variances
{% endmacro %}

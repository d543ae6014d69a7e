{#- The sums that `difference_in_means` needs of a group of rows. `residual` is y less what was expected. -#}
{% macro moments(y, weight='1e0', residual=none) -%}
    count(*) filter (where {{ y }} is not null and {{ weight }} > 0) as n,
    coalesce(sum({{ weight }}) filter (where {{ y }} is not null), 0) as w,
    coalesce(sum({{ weight }} * {{ y }}), 0) as wy,
    coalesce(sum({{ weight }} * {{ weight }}) filter (where {{ y }} is not null), 0) as ww,
    coalesce(sum({{ weight }} * {{ weight }} * {{ y }}), 0) as wwy,
    coalesce(sum({{ weight }} * {{ weight }} * {{ y }} * {{ y }}), 0) as wwyy,
    {% if residual -%}
        coalesce(sum({% for _ in range(3) %}{{ weight }} * ({{ residual }}){{ ' * ' if not loop.last }}{% endfor %}), 0)
    {%- else %}0e0{% endif %} as cubes
{%- endmacro %}


{#- For each `keys`: the weighted treated mean less the control mean, with se, df and lean. `cells` has
    is_treated, cluster_id and `moments`.

    The variance is the jackknife's, which leaves out one cluster at a time (CR3). A side's degrees of
    freedom are its effective number of clusters, less one. Rows with no cluster_id are independent, so
    with no clusters, weights or skew this is Welch's test. `test_se` is no less than the error with
    pooled variances, which holds far into the tails. -#}
{% macro difference_in_means(cells, keys) %}
    {%- set keys = keys | join(', ') -%}
    {%- set sides = {'treated': 'is_treated', 'control': 'not is_treated'} -%}
    with

    clusters as (
        select
            {{ keys }},
            cluster_id
            {%- for side, test in sides.items() %}{% for sum in ['n', 'w', 'wy', 'ww', 'wwy', 'wwyy', 'cubes'] %},
            sum(case when {{ test }} then cast({{ sum }} as double) else 0 end) as {{ sum }}_{{ side }}
            {%- endfor %}{% endfor %}
        from {{ cells }}
        group by {{ keys }}, cluster_id
    ),

    means as (
        select
            {{ keys }}
            {%- for side in sides %},
            nullif(sum(w_{{ side }}), 0) as total_{{ side }},
            sum(wy_{{ side }}) / nullif(sum(w_{{ side }}), 0) as mean_{{ side }},
            sum(case when cluster_id is null then n_{{ side }} else sign(n_{{ side }}) end) as groups_{{ side }}
            {%- endfor %}
        from clusters
        group by {{ keys }}
    ),

    -- How far a side's mean moves when the cluster is left out.
    shifts as (
        select
            *
            {%- for side in sides %},
            case when cluster_id is not null then
                (wy_{{ side }} - mean_{{ side }} * w_{{ side }}) / nullif(total_{{ side }} - w_{{ side }}, 0)
                * sqrt(1 - 1 / nullif(groups_{{ side }}, 0))
            end as shift_{{ side }}
            {%- endfor %}
        from clusters
        inner join means using ({{ keys }})
    ),

    spreads as (
        select
            {{ keys }},
            {%- for side in sides %}
            mean_{{ side }},
            groups_{{ side }},
            cast(sum(n_{{ side }}) as bigint) as n_{{ side }},
            sum(wwyy_{{ side }}) / power(total_{{ side }}, 2) as raw_{{ side }},
            sum(case
                when cluster_id is null
                    then (wwyy_{{ side }} - mean_{{ side }} * (2 * wwy_{{ side }} - mean_{{ side }} * ww_{{ side }}))
                    / power(total_{{ side }}, 2) * groups_{{ side }} / nullif(groups_{{ side }} - 1, 0)
                else power(shift_{{ side }}, 2)
            end) as spread_{{ side }},
            greatest(1, power(total_{{ side }}, 2) / nullif(
                sum(case when cluster_id is null then ww_{{ side }} else power(w_{{ side }}, 2) end), 0
            ) - 1) as df_{{ side }},
            sum(cubes_{{ side }}) * power(sum(n_{{ side }}) / total_{{ side }}, 3) as cubes_{{ side }},
            {%- endfor %}
            coalesce(sum(shift_treated * shift_control), 0) as shared,
            count(cluster_id) filter (where n_treated > 0 and n_control > 0) as groups_in_both
        from shifts
        group by {{ keys }}{% for side in sides %}, mean_{{ side }}, total_{{ side }}, groups_{{ side }}{% endfor %}
    ),

    beyond_rounding as (
        select
            *
            {%- for side in sides %},
            {{ uplift.beyond_rounding('spread_' ~ side, 'raw_' ~ side) }} as own_{{ side }}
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
        from beyond_rounding
    ),

    estimates as (
        select
            *,
            case when has_error and v_treated + v_control > 2 * shared then v_treated + v_control - 2 * shared end
                as variance,
            case
                when has_error then v_treated * (n_treated / n_control - 1) + v_control * (n_control / n_treated - 1)
            end as unseen,
            case
                when has_error then (cubes_treated + cubes_control) * {{ uplift.lopsidedness('n_treated', 'n_control') }}
            end as skew
        from variances
    )

    select
        {{ keys }},
        n_treated,
        n_control,
        mean_treated,
        mean_control,
        mean_treated - mean_control as uplift,
        se,
        lean,
        v_control as control_variance,
        shared - v_control as control_covariance,
        sqrt(variance + case when unseen > 0 then unseen else 0 end) as test_se,
        case when has_error then {{ uplift.satterthwaite() }} end as df
    from ({{ uplift.allow_for_skew('estimates') }}) as allowed
{% endmacro %}


{#- The degrees of freedom of a difference, from each side's v_, df_ and groups_. -#}
{% macro satterthwaite() -%}
    least(
        coalesce(
            power(v_treated + v_control, 2) / nullif(v_treated * v_treated / df_treated + v_control * v_control / df_control, 0),
            df_treated + df_control
        ),
        groups_treated + groups_control - groups_in_both - 1
    )
{%- endmacro %}

{#- For each `keys`: the estimate with its se, lean and df, from rows laid out as int_uplift__shifts is.
    `more` is SQL for further aggregates, in which `shift` is how far the estimate moves. -#}
{% macro jackknife(shifts, keys, more=none) %}
    with

    spreads as (
        select
            {{ keys }},
            min(estimate) as estimate,
            {%- for side in ['treated', 'control'] %}
            cast(nullif(sum(n_{{ side }}), 0) as double) as n_{{ side }},
            count(*) filter (where n_{{ side }} > 0) as groups_{{ side }},
            greatest(power(sum(weight_{{ side }}), 2) / nullif(sum(power(weight_{{ side }}, 2)), 0) - 1, 1) as df_{{ side }},
            sum(power(shift_{{ side }}, 2)) as v_{{ side }},
            sum(power(shift_{{ side }}, 3)) as cubes_{{ side }},
            {%- endfor %}
            count(*) filter (where n_treated > 0 and n_control > 0) as groups_in_both,
            {{ more ~ ',' if more }}
            sum(shift * shift) as spread
        from (select *, shift_modelled + shift_treated - shift_control as shift from {{ shifts }}) as summed
        group by {{ keys }}
    ),

    estimates as (
        select
            *,
            case when least(groups_treated, groups_control) > 1 and spread > 1e-26 then spread end as variance,
            v_treated * (n_treated / n_control - 1) + v_control * (n_control / n_treated - 1) as unseen,
            (cubes_treated * power(n_treated, 3) + cubes_control * power(n_control, 3))
            * {{ uplift.lopsidedness('n_treated', 'n_control') }} as skew
        from spreads
    )

    select *, case when se is not null then {{ uplift.satterthwaite() }} end as df
    from ({{ uplift.allow_for_skew('estimates') }}) as allowed
{% endmacro %}

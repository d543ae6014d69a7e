{% set study = uplift.study() %}
{% set is_lost = [] %}
{% for outcome in study.outcomes %}
    {% do is_lost.append("case when is_selected then cast(y" ~ loop.index0 ~ " is null as int) end") %}
{% endfor %}
{% do is_lost.append('cast(not coalesce(is_selected, false) as int)') if study.where %}

with

assigned as (
    select
        stratum,
        arm_id,
        case when cluster is not null then split_key % {{ uplift.max_blocks() }} end as cluster_id,
        weight / coalesce(logged_probability, 1) as w,
        {{ uplift.stack('loss_id', {'is_lost': is_lost}) }}
    from {{ ref('uplift', 'int_uplift__labelled_rows') }}
    where
        arm_id is not null and weight > 0 and left_out_because is null
        {% if study.treatment.assignment_probability %}
            and logged_probability > 0 and logged_probability < 1
        {% endif %}
),

cells as (
    select loss_id, stratum, arm_id, cluster_id, is_lost, count(*) as n_rows, sum(w) as w, sum(w * w) as ww
    from assigned
    where is_lost is not null
    group by loss_id, stratum, arm_id, cluster_id, is_lost
),

-- Arms are compared within strata, by what each row lost beyond its stratum's share.
excesses as (
    select
        *,
        is_lost - sum(w * is_lost) over (partition by loss_id, stratum) / sum(w) over (partition by loss_id, stratum) as excess
    from cells
),

terms as (
    select
        loss_id,
        arm_id,
        cluster_id,
        n_rows,
        w as n,
        w * excess as total,
        ww as nn,
        ww * excess as tn,
        ww * excess * excess as tt,
        0e0 as unseen,
        0e0 as skew
    from excesses
),

arm_means as (
    {{ uplift.mean_with_error('terms', ['loss_id', 'arm_id'], has_lone_rows=true) }}
),

sides as (
    select
        totals.*,
        mean,
        coalesce(se * se, 0) as variance,
        coalesce(df, 1) as df
    from (
        select
            loss_id,
            arm_id,
            sum(w) as size,
            sum(w * is_lost) / sum(w) as lost,
            power(sum(w), 2) / sum(ww) as effective_rows,
            sum(w * excess * excess) / sum(w) as spread
        from excesses
        group by loss_id, arm_id
    ) as totals
    inner join arm_means using (loss_id, arm_id)
),

gaps as (
    select
        treated.loss_id,
        treated.arm_id,
        treated.lost as lost_treated,
        control.lost as lost_control,
        treated.mean - control.mean as gap,
        treated.size / control.size as size_ratio,
        sqrt(1 / treated.df + 1 / control.df) as size_ratio_se,
        -- An arm that lost no rows has no spread of its own, so both arms' spread is the least that is assumed.
        (treated.mean - control.mean) / nullif(sqrt(greatest(
            treated.variance + control.variance,
            (treated.spread * treated.size + control.spread * control.size) / (treated.size + control.size)
            * (1 / treated.effective_rows + 1 / control.effective_rows)
        )), 0) as t,
        least(treated.df, control.df) as df
    from sides as treated
    inner join sides as control on treated.loss_id = control.loss_id and control.arm_id = 0
    where treated.arm_id > 0
)

select
    case when loss_id < {{ study.outcomes | length }} then loss_id end as outcome_id,
    arm_id,
    lost_treated,
    lost_control,
    gap,
    size_ratio,
    size_ratio_se,
    case when abs(gap) > 1e-9 then {{ uplift.p_value('t') }} else 1e0 end as p_value
from gaps

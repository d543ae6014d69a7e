{% set keys = uplift.ranking_keys() %}

with

ties as (
    select
        {{ keys | join(', ') }},
        score,
        sum(size) as n,
        sum(size * g) as g,
        sum(case when is_treated then size else 0 end) as nt,
        sum(case when not is_treated then size else 0 end) as nc,
        sum(case when is_treated then size * good_y else 0 end) as yt,
        sum(case when not is_treated then size * good_y else 0 end) as yc
    from {{ ref('uplift', 'int_uplift__ranked_rows') }}
    group by {{ keys | join(', ') }}, score
),

running as (
    {{ uplift.running_totals('ties', keys, 'score', ['n', 'nt', 'nc', 'yt', 'yc']) }}  -- noqa: PRS
),

-- The curves before (0) and after (1) the group. An arm not yet seen counts as having mean 0.
curves as (
    select
        *,
        n_so_far - n as n_above,
        nt + nc as step,
        nt_so_far + nc_so_far as k
        {% for point, less in {0: ['- nt', '- nc', '- yt', '- yc'], 1: ['', '', '', '']}.items() %}
            {% set nt, nc = '(nt_so_far ' ~ less[0] ~ ')', '(nc_so_far ' ~ less[1] ~ ')' %}
            {% set yt, yc = '(yt_so_far ' ~ less[2] ~ ')', '(yc_so_far ' ~ less[3] ~ ')' %}
            , {{ yt }} - coalesce({{ yc }} / nullif({{ nc }}, 0), 0) * {{ nt }} as qini_{{ point }}
            , (coalesce({{ yt }} / nullif({{ nt }}, 0), 0) - coalesce({{ yc }} / nullif({{ nc }}, 0), 0))
            * ({{ nt }} + {{ nc }}) as gain_{{ point }}
        {% endfor %}
    from running
    inner join {{ ref('uplift', 'int_uplift__rank_totals') }} using (outcome_id, arm_id, is_test)
)

select
    {{ keys | join(', ') }},
    case when floor(100 * n_so_far / n_ranked) > floor(100 * n_above / n_ranked) then n_so_far end as n_through,
    min(n_above) as n_above,
    min(score) as score,
    min(n_ranked) as n_ranked,
    sum(g * (n_ranked - n_above - n_so_far) / 2) as qini_part,
    -- A row at rank r is in the top k for every k from r on, with weight 1 / k.
    sum((g - n * mean_g) * -case
        when n = 1 then {{ uplift.harmonic('n_above') }}
        else (n_so_far * ({{ uplift.harmonic('n_so_far') }}) - n_above * ({{ uplift.harmonic('n_above') }})) / n - 1
    end) as autoc_part,
    sum(step * (qini_0 + qini_1) / 2) as qini_area,
    sum(step * (gain_0 + gain_1) / 2) as gain_area,
    -- causalml sums over rows, and fills the curve linearly up to the first point that is defined.
    sum(case
        when nc_so_far = 0 then 0
        when nc_so_far = nc then qini_1 * (k + 1) / 2
        else (step * (qini_0 + qini_1) + qini_1 - qini_0) / 2
    end) as qini_sum,
    sum(case
        when nc_so_far = 0 or nt_so_far = 0 then 0
        when nc_so_far = nc or nt_so_far = nt then gain_1 * (k + 1) * (2 * k + 1) / (6 * k)
        else (step * (gain_0 + gain_1) + gain_1 - gain_0) / 2
    end) as gain_sum
from curves
group by all

select
    outcome_id,
    arm_id,
    is_test,
    sum(size) as n_ranked,
    sum(size * goal_sign * dr_score) / sum(size) as mean_g,
    stddev_samp(size * dr_score) * sqrt(count(*)) / sum(size) as mean_g_se,
    {% for side, test in {'treated': 'is_treated', 'control': 'not is_treated'}.items() %}
        coalesce(sum(size) filter (where {{ test }}), 0) as all_{{ side }},
        sum(size * case when goal_sign > 0 then y when is_binary then 1 - y else -y end) filter (where {{ test }})
            as all_y_{{ side }}{{ ',' if not loop.last }}
    {% endfor %}
from (select *, {{ uplift.rank_weight() }} as size from {{ ref('uplift', 'int_uplift__dr_scores') }}) as units
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
where y is not null and has_overlap
group by outcome_id, arm_id, is_test

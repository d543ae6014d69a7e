select
    outcome_id,
    arm_id,
    is_test,
    cast(count(*) as double) as n_ranked,
    avg(goal_sign * dr_score) as mean_g,
    stddev_samp(dr_score) as sd_g,
    {% for side, test in {'treated': 'is_treated', 'control': 'not is_treated'}.items() %}
        cast(count(*) filter (where {{ test }}) as double) as all_{{ side }},
        sum(case when goal_sign > 0 then y when is_binary then 1 - y else -y end) filter (where {{ test }})
            as all_y_{{ side }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ ref('uplift', 'int_uplift__dr_scores') }}
inner join {{ ref('uplift', 'int_uplift__comparisons') }} using (outcome_id, arm_id)
where y is not null and has_overlap
group by outcome_id, arm_id, is_test

-- What do we gain by treating only the top 10%, 20%, ... of customers?
select
    curves.outcome,
    curves.arm,
    curves.share,
    curves.incremental_outcome,
    curves.incremental_ci_lower,
    curves.incremental_ci_upper
from {{ ref('uplift', 'uplift__curves') }} as curves
inner join {{ ref('uplift', 'uplift__verdict') }} as champions
    on curves.outcome = champions.outcome and curves.arm = champions.arm and curves.learner = champions.learner
where curves.share > 0 and round(100 * curves.share) % 10 = 0
order by curves.outcome, curves.arm, curves.share

-- Each sum is multiplied by its step's weight, once for each weight that it holds.
{{ config(materialized='view') }}

select
    outcome_id,
    arm_id,
    learner_id,
    step,
    cell,
    is_treated,
    cluster_id,
    n,
    step_weight * w as w,
    step_weight * wy as wy,
    step_weight * size as size,
    step_weight * g as g,
    power(step_weight, 2) * ww as ww,
    power(step_weight, 2) * wwy as wwy,
    power(step_weight, 2) * wwyy as wwyy,
    power(step_weight, 2) * nn as nn,
    power(step_weight, 2) * gn as gn,
    power(step_weight, 2) * gg as gg,
    power(step_weight, 2) * unseen as unseen,
    power(step_weight, 3) * cubes as cubes,
    power(step_weight, 3) * skew as skew
from {{ ref('uplift', 'int_uplift__cell_sums') }}
inner join {{ ref('uplift', 'int_uplift__rank_totals') }} using (outcome_id, arm_id, step)
where step > 0

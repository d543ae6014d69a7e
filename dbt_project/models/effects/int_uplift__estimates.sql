{% set untreated %}
    min(mean_untreated) as mean_untreated,
    sum(power(shift_modelled_control + shift_control, 2)) as untreated_variance,
    sum(shift * (shift_modelled_control + shift_control)) as untreated_covariance
{% endset %}

select outcome_id, arm_id, estimand, method, estimate, se, lean, df, mean_untreated, untreated_variance, untreated_covariance
from (
    {{ uplift.jackknife(ref('uplift', 'int_uplift__shifts'), 'outcome_id, arm_id, estimand, method', untreated) }}
) as estimates

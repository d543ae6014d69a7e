models:
  - name: uplift__effects
    description: "One row per outcome, arm, estimand and method: the average effect, on all rows."
    data_tests:
      - uplift.unique_key: {name: uplift_effects_key, arguments: {key: [outcome, arm, estimand, method]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: estimand, description: "{{ doc('uplift_estimand') }}"}
      - name: method
        description: naive, regression, ipw or aipw; in an observational study also stratified and, for att, matching.
      - name: estimate
        description: The effect; NULL if it is withheld.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: p_value
        description: Two-sided, for no effect.
      - name: mean_untreated
        description: The estimated mean outcome of the estimand's units without treatment.
      - name: narrower_than_naive
        description: The share by which the interval is narrower than the naive one.
      - name: is_headline
        description: True for the one method to report.
      - name: reason
        description: Why the estimate is withheld.
      - {name: relative_lift, description: "{{ doc('uplift_relative_lift') }}"}
      - {name: relative_ci_lower, description: "{{ doc('uplift_relative_ci_lower') }}"}
      - {name: relative_ci_upper, description: "{{ doc('uplift_relative_ci_upper') }}"}
      - {name: goal, description: "{{ doc('uplift_goal') }}"}

  - name: uplift__bias
    description: "One row per outcome and arm: naive = ate + selection_bias + heterogeneity_bias."
    data_tests:
      - uplift.unique_key: {name: uplift_bias_key, arguments: {key: [outcome, arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: naive
        description: The plain difference in means.
      - name: ate
        description: The headline ATE.
      - name: selection_bias
        description: How the treated would have differed from the controls with nobody treated.
      - name: selection_bias_treated
        description: How they would have differed with everybody treated.
      - name: heterogeneity_bias
        description: "ATT less ATE: the part due to the treated responding differently."

  - name: uplift__sensitivity
    description: One row per outcome, arm and supported estimand, in an observational study.
    data_tests:
      - uplift.unique_key: {name: uplift_sensitivity_key, arguments: {key: [outcome, arm, estimand]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: estimand, description: "{{ doc('uplift_estimand') }}"}
      - name: e_value
        description: The risk ratio that a hidden confounder would need with both treatment and outcome to explain the headline away.
      - name: e_value_interval
        description: The same, to bring the interval to 0.

  - name: uplift__naive
    description: "One row per outcome and arm: the plain difference in means, on all rows."
    data_tests:
      - uplift.unique_key: {name: uplift_naive_key, arguments: {key: [outcome, arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: n_treated, description: "{{ doc('uplift_n_treated') }}"}
      - {name: n_control, description: "{{ doc('uplift_n_control') }}"}
      - name: mean_treated
        description: Mean outcome of the treated.
      - name: mean_control
        description: Mean outcome of the controls.
      - name: uplift
        description: mean_treated less mean_control.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: p_value
        description: Two-sided, for no difference.
      - {name: relative_lift, description: "{{ doc('uplift_relative_lift') }}"}
      - {name: relative_ci_lower, description: "{{ doc('uplift_relative_ci_lower') }}"}
      - {name: relative_ci_upper, description: "{{ doc('uplift_relative_ci_upper') }}"}
      - {name: goal, description: "{{ doc('uplift_goal') }}"}
      - name: is_binary
        description: Whether the outcome is yes or no, so that its means are shares.

  - name: int_uplift__effect_blocks
    description: >-
      One row per outcome, treated arm, estimand, method and block: the sums that the estimate and its error
      need.

  - name: int_uplift__estimates
    description: >-
      One row per outcome, treated arm, estimand and method: the estimate, with the error of its influence
      function, summed by block.

  - name: int_uplift__propensity_bands
    description: >-
      One row per outcome, treated arm, estimand and propensity cell, in an observational study, with its
      stratum's totals. The strata are ten bands of the logistic propensity among the estimand's units, or one
      for each propensity where there are 20 at most.

  - name: uplift__contrasts
    description: "One row per outcome and ordered pair of treated arms: their difference, by the headline method."
    data_tests:
      - uplift.unique_key: {name: uplift_contrasts_key, arguments: {key: [outcome, arm, versus]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - name: arm
        description: A treated arm's label.
      - name: versus
        description: The treated arm that it is compared with.
      - name: estimate
        description: The arm's effect less that of versus.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: p_value
        description: Two-sided, for no difference.
      - name: p_adjusted
        description: After Holm's correction for every outcome and pair; a pair's two rows count once.

  - name: uplift__caps
    description: "One row per capped outcome and arm with the cap, and one without it: the difference in weighted means."
    data_tests:
      - uplift.unique_key: {name: uplift_caps_key, arguments: {key: [outcome, arm, is_capped]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: is_capped
        description: Whether this estimate is of the capped outcome, which every other table uses.
      - name: cap
        description: The amount at which the outcome is capped.
      - name: n_capped
        description: Rows of the arm and the control that are above it.
      - name: estimate
        description: The treated mean less the control mean, weighted by inverse probability where that varies.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}

  - name: int_uplift__shifts
    description: "One row per estimate and block: how far each part of the estimate moves if the block is left out."

  - name: int_uplift__late
    description: >-
      One row per outcome, arm and method, if the study names who received the offer: the effect on those who did.

  - name: int_uplift__pair_errors
    description: "One row per outcome and pair of treated arms: the difference of their effects, and its error."

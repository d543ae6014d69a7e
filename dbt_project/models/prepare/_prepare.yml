models:
  - name: uplift__units
    description: One row per unit that is used, with its outcomes, cleaned features and kept columns under their own names. A name that clashes with one of these columns gets the prefix source_.
    config: {meta: {other_columns: "An outcome, feature or kept column of the source, cleaned."}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: unit_id, description: "{{ doc('uplift_unit_id') }}"}
      - {name: cluster, description: "{{ doc('uplift_cluster') }}"}
      - name: arm
        description: The unit's arm, which may be the control.
      - name: split
        description: train or test.

  - name: uplift__row_counts
    description: One row per reason and arm. The counts add up to the source's rows, apart from empty lines.
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: reason
        description: used, other arm, left out by where, no treatment, no outcome, or assigned with probability 1.
      - name: arm
        description: The rows' arm, which may be the control; NULL if they have none.
      - name: n
        description: Rows.

  - name: uplift__checks
    description: One row per check and subject. A fail stops the run before training.
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: check_name
        description: The check.
      - name: subject
        description: The column, arm or setting that the finding is about; study for a pass.
      - name: status
        description: pass, warn or fail.
      - name: message
        description: What was found, and the fix.

  - name: uplift__naive
    description: "One row per outcome and arm: the plain difference in means, on all rows."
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

  - name: uplift__balance
    description: "One row per arm, feature, level and sample: how alike the arm and the control are."
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: feature, description: "{{ doc('uplift_feature') }}"}
      - name: level
        description: A category's level, (other) or (missing), whose share is compared; NULL for a number's mean.
      - name: sample
        description: raw, matched, or weighted (by logged probabilities, or to resemble the treated).
      - name: mean_treated
        description: Mean or share among the treated. A date counts days since 1970.
      - name: mean_control
        description: Mean or share among the controls.
      - name: smd
        description: The difference in means, in the raw sample's standard deviations.
      - name: variance_ratio
        description: Treated variance over control variance; NULL for a share or a 0/1 column.

  - name: uplift__support
    description: "One row per arm and estimand: whether the data can support an estimate. The counts are for observational studies."
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: estimand, description: "{{ doc('uplift_estimand') }}"}
      - name: n_target
        description: Units that the estimand is about.
      - name: n_trimmed
        description: Those of them that the trimming rule removes.
      - name: n_unmatched
        description: For att, treated units that matching found no control for.
      - name: effective_n_treated
        description: Effective sample size of the treated after weighting.
      - name: effective_n_control
        description: Effective sample size of the controls after weighting.
      - name: is_supported
        description: Whether the estimand is reported.
      - name: reason
        description: Why it is not.

  - name: uplift__overlap
    description: One row per arm and propensity band, in an observational study.
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: propensity_from
        description: Lower end of the band of P(this arm, given this arm or the control).
      - name: propensity_to
        description: Upper end of the band.
      - {name: n_treated, description: "{{ doc('uplift_n_treated') }}"}
      - {name: n_control, description: "{{ doc('uplift_n_control') }}"}
      - name: n_trimmed
        description: Units that the trimming rule removes from the ATE.

  - name: uplift__matches
    description: One row per matched pair, in an observational study.
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: treated_id
        description: The treated unit's id.
      - name: control_id
        description: The control unit's id.
      - name: distance
        description: Absolute difference in logistic propensity.

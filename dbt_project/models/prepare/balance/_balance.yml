models:
  - name: uplift__balance
    description: "One row per arm, feature, level and sample: how alike the arm and the control are."
    data_tests:
      - uplift.unique_key: {name: uplift_balance_key, arguments: {key: [arm, feature, level, sample], nullable: [level]}}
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

  - name: int_uplift__balance
    description: >-
      One row per sample, treated arm, feature and band: how far the arm is from the control, in a number's
      mean (band -2) or in a level's share.

  - name: int_uplift__feature_cells
    description: >-
      One row per sample, comparison, given arm, feature, band and pool of clusters: the feature's sums.
      arm_id is NULL where the weights are the same for every comparison.

models:
  - name: uplift__importance
    description: "One row per outcome, arm and feature: what the champion's uplift depends on."
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: feature, description: "{{ doc('uplift_feature') }}"}
      - name: importance
        description: The feature's share of the mean squared change in uplift when each feature is shuffled in turn.

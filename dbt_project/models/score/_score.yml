models:
  - name: uplift__scored
    description: One row per new unit, with a column uplift_<arm> for each treated arm.
    config: {meta: {other_columns: "The arm's predicted uplift."}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: unit_id, description: "{{ doc('uplift_unit_id') }}"}
      - {name: cluster, description: "{{ doc('uplift_cluster') }}"}
      - {name: best_arm, description: "{{ doc('uplift_best_arm') }}"}
      - {name: send_arm, description: "{{ doc('uplift_send_arm') }}"}
      - {name: assignment_probability, description: "{{ doc('uplift_assignment_probability') }}"}
      - name: uplift
        description: Predicted uplift of best_arm or, if that is the control, of the unit's most profitable arm.
      - {name: expected_profit, description: "{{ doc('uplift_expected_profit') }}"}
      - {name: expected_cost, description: "{{ doc('uplift_expected_cost') }}"}
      - {name: quadrant, description: "{{ doc('uplift_quadrant') }}"}
      - {name: salt, description: "{{ doc('uplift_salt') }}"}
      - name: scored_at
        description: When the rows were scored, in UTC.

  - name: uplift__drift
    description: "One row per feature: the new rows against the study's."
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: feature, description: "{{ doc('uplift_feature') }}"}
      - name: psi
        description: Population stability index over the feature's bands.
      - name: has_drifted
        description: Whether psi is over 0.1 by more than chance.
      - name: share_missing
        description: Share of new rows that lack the feature.
      - name: n_unseen
        description: New rows with a level that the study did not have.
      - name: unseen_example
        description: The commonest such level.

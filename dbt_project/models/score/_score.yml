models:
  - name: uplift__scored
    description: One row per new unit, with a column uplift_<arm> for each treated arm.
    config: {meta: {other_columns: "An arm's predicted uplift, the time of assignment, or a column that the study keeps."}}
    data_tests:
      - uplift.unique_key: {name: uplift_scored_key, arguments: {key: [unit_id]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: unit_id, description: "{{ doc('uplift_unit_id') }}"}
      - {name: cluster, description: "{{ doc('uplift_cluster') }}"}
      - {name: best_arm, description: "{{ doc('uplift_best_arm') }}"}
      - {name: send_arm, description: "{{ doc('uplift_send_arm') }}"}
      - {name: status, description: "{{ doc('uplift_status') }}"}
      - {name: assignment_probability, description: "{{ doc('uplift_assignment_probability') }}"}
      - name: uplift
        description: Predicted uplift of best_arm or, if that is the control, of the unit's most profitable arm.
      - {name: expected_profit, description: "{{ doc('uplift_expected_profit') }}"}
      - {name: expected_cost, description: "{{ doc('uplift_expected_cost') }}"}
      - {name: quadrant, description: "{{ doc('uplift_quadrant') }}"}
      - {name: salt, description: "{{ doc('uplift_salt') }}"}
      - name: scored_at
        description: When the rows were scored, in UTC.
      - {name: reason_1, description: "{{ doc('uplift_reason_1') }}"}
      - {name: reason_2, description: "{{ doc('uplift_reason_2') }}"}
      - {name: reason_3, description: "{{ doc('uplift_reason_3') }}"}
      - {name: rank, description: "{{ doc('uplift_rank') }}"}

  - name: uplift__drift
    description: "One row per feature: the new rows against the study's."
    data_tests:
      - uplift.unique_key: {name: uplift_drift_key, arguments: {key: [feature]}}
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
      - name: days_moved
        description: For a date, the days by which it was moved back to the study's time before it was scored.
      - name: n_unseen
        description: New rows with a level that the study did not have.
      - name: unseen_example
        description: The commonest such level.
      - name: is_outside_study
        description: Whether some rows got the status outside_study for values of this feature that the study never held.

  - name: stg_uplift__new_request
    description: "One row: where the rows to score are, and the study to score them with."

  - name: stg_uplift__new_study
    description: "One row: the study for scoring, checked against the one that was trained."

  - name: stg_uplift__new_source
    description: One row per new row, as it was loaded, with its row and line numbers.

  - name: stg_uplift__new_columns
    description: >-
      One row per column of the new rows that the study types: how to read it, or the problem that prevents
      that. The training data's kinds hold.

  - name: stg_uplift__new_typed
    description: One row per new row, typed, under the user's column names, with `derive` worked out.

  - name: stg_uplift__new_codes
    description: "One row per id or label column of the new rows that holds digits: how to restore them."

  - name: stg_uplift__new_reading
    description: One row, which says how the new rows were read.

  - name: stg_uplift__new_units
    description: "One row per new unit, with its features named by position: f0, f1 and so on."

  - name: stg_uplift__new_date_shifts
    description: "One row per date feature: the days by which it has moved on, or the problem if that is unclear."

  - name: stg_uplift__new_rows
    description: One row per new unit, with its dates moved back to the study's time.

  - name: int_uplift__new_findings
    description: One row per fault in the new rows that stops scoring.

  - name: int_uplift__new_overspend
    description: One row if the scored list is expected to cost more than the budget, and otherwise none.

  - name: int_uplift__new_spellings
    description: One row per category and spelling in the new rows, with the training data's code for its level.

  - name: stg_uplift__new_loaded
    description: One row per new row as it was loaded, or one row with a query that reads the files where they lie.

  - name: int_uplift__new_limits
    description: >-
      One row: how many new rows are eligible, and the values of each feature beyond which a row is outside the
      study.

  - name: int_uplift__new_matrix
    description: "One row per new unit: its encoded features, the arms that are closed to it, and its rule's arm."

  - name: int_uplift__new_predictions
    description: One row per new unit, with the deployed model's predictions and reasons for each arm.

  - name: int_uplift__new_offers
    description: One row per new unit, with what each arm is expected to gain and cost.

  - name: int_uplift__new_guarded
    description: One row per decision and open arm of a new list with a budget, if the study has guardrails.

  - name: int_uplift__new_harm_price
    description: "One row: the price of excess harm at which a new list with a budget keeps to the guardrails."

  - name: uplift__sends
    description: One row per unit of every list that a dbt project has scored. Rows are only ever added.
    data_tests:
      - uplift.unique_key: {name: uplift_sends_key, arguments: {key: [scored_at, unit_id]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: unit_id, description: "{{ doc('uplift_unit_id') }}"}
      - {name: cluster, description: "{{ doc('uplift_cluster') }}"}
      - {name: best_arm, description: "{{ doc('uplift_best_arm') }}"}
      - {name: send_arm, description: "{{ doc('uplift_send_arm') }}"}
      - {name: status, description: "{{ doc('uplift_status') }}"}
      - {name: assignment_probability, description: "{{ doc('uplift_assignment_probability') }}"}
      - name: uplift
        description: Predicted uplift, as in uplift__scored.
      - {name: expected_profit, description: "{{ doc('uplift_expected_profit') }}"}
      - {name: expected_cost, description: "{{ doc('uplift_expected_cost') }}"}
      - {name: rank, description: "{{ doc('uplift_rank') }}"}
      - {name: salt, description: "{{ doc('uplift_salt') }}"}
      - name: scored_at
        description: When the list was scored, in UTC.
      - name: assigned_at
        description: The time at which its event features end, on the study's clock.

  - name: int_uplift__new_promises
    description: >-
      One row per row of a later campaign, outcome and arm that is open to it: what the stored model promises.
      `uplift evaluate` reads it.

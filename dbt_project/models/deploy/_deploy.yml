models:
  - name: uplift__audience
    description: "One row per unit: the recommended policy applied to the study's own units."
    config: {meta: {other_columns: "A column that the study keeps."}}
    data_tests:
      - uplift.unique_key: {name: uplift_audience_key, arguments: {key: [unit_id]}}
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
      - {name: reason_1, description: "{{ doc('uplift_reason_1') }}"}
      - {name: reason_2, description: "{{ doc('uplift_reason_2') }}"}
      - {name: reason_3, description: "{{ doc('uplift_reason_3') }}"}
      - {name: rank, description: "{{ doc('uplift_rank') }}"}

  - name: uplift__list_summary
    description: One row per status, best arm and sent arm of uplift__audience.
    data_tests:
      - uplift.unique_key: {name: uplift_list_summary_key, arguments: {key: [status, best_arm, send_arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: status, description: "{{ doc('uplift_status') }}"}
      - {name: best_arm, description: "{{ doc('uplift_best_arm') }}"}
      - {name: send_arm, description: "{{ doc('uplift_send_arm') }}"}
      - name: n
        description: Rows of the list.
      - name: expected_profit
        description: The sum of the rows' predicted profit.
      - name: expected_cost
        description: The sum of the rows' predicted cost.

  - name: uplift__deployed_model
    description: "One row per prediction of the deployed model: how large it is, and how faithful to the full-size one."
    data_tests:
      - uplift.unique_key: {name: uplift_deployed_model_key, arguments: {key: [prediction, outcome, arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: prediction
        description: uplift; outcome, the expected outcome under the arm; or assignment, the log odds of the arm.
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - name: arm
        description: The arm's label, which may be the control's.
      - name: n_trees
        description: Trees of at most 16 leaves.
      - name: fidelity
        description: The share of the full-size model's variance that it reproduces, on rows that it was not fitted to.

  - name: int_uplift__overspend
    description: One row if the audience is expected to cost more than the budget, and otherwise none.

  - name: int_uplift__list_units
    description: "One row per unit of the study: its encoded features, the arms that are closed to it, and its rule's arm."

  - name: int_uplift__list_predictions
    description: One row per unit of the study, with the deployed model's predictions and reasons for each arm.

  - name: int_uplift__list_offers
    description: One row per unit of the study, with what each arm is expected to gain and cost.

  - name: int_uplift__cut_off
    description: >-
      One row: the bid per cost at which the budget runs out among the study's units, and the share of those at it
      that it reaches.

  - name: int_uplift__list_guarded
    description: One row per decision and open arm of the study's own list, if the study has guardrails.

  - name: int_uplift__list_harm_price
    description: "One row: the price of excess harm at which the study's own list keeps to the guardrails."

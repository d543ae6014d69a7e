models:
  - name: uplift__monitoring
    description: >-
      One row per evaluated campaign, outcome and arm, from `uplift evaluate`. Its run_id is that of the model that
      was judged.
    data_tests:
      - uplift.unique_key: {name: uplift_monitoring_key, arguments: {key: [run_id, fingerprint, outcome, arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: campaign
        description: The campaign's name.
      - name: evaluated_at
        description: When it was evaluated, in UTC.
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - name: status
        description: holds, weakened or too_few_rows.
      - name: n
        description: Rows that had a chance of both the arm and the control, and that the model can speak for.
      - name: promised_uplift
        description: The model's mean predicted uplift on those rows.
      - name: realised_uplift
        description: Their measured uplift.
      - {name: se, description: "{{ doc('uplift_se') }}"}
      - name: ci_lower
        description: Lower end of the 95% interval of realised_uplift.
      - name: ci_upper
        description: Upper end of the 95% interval of realised_uplift.
      - name: n_chosen
        description: Those of the rows to which the stored policy gives this arm.
      - name: chosen_promised_uplift
        description: The mean predicted uplift of the chosen rows.
      - name: chosen_realised_uplift
        description: Their measured uplift.
      - name: chosen_ci_lower
        description: Lower end of the 95% interval of chosen_realised_uplift.
      - name: chosen_ci_upper
        description: Upper end of the 95% interval of chosen_realised_uplift.
      - name: promised_profit
        description: The predicted profit of treating the chosen rows, on the decision's outcome.
      - name: profit
        description: The measured profit of doing so.
      - name: profit_ci_lower
        description: Lower end of the 95% interval of profit.
      - name: profit_ci_upper
        description: Upper end of the 95% interval of profit.
      - name: promised_qini
        description: The Qini that the scores would have if they were exactly right.
      - name: qini
        description: The measured Qini.
      - name: qini_ci_lower
        description: Lower end of the 95% interval of qini.
      - name: qini_ci_upper
        description: Upper end of the 95% interval of qini.
      - name: calibration_slope
        description: The slope of measured on predicted uplift; 1 is right.
      - name: slope_ci_lower
        description: Lower end of the 95% interval of calibration_slope.
      - name: slope_ci_upper
        description: Upper end of the 95% interval of calibration_slope.
      - name: drifted_features
        description: The features that have drifted since training.
      - name: fingerprint
        description: Stands for the campaign's rows. Evaluating them again replaces the earlier result.

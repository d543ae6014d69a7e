models:
  - name: uplift__runs
    description: One row per run; earlier runs are kept. The figures are of the first arm, on the outcome that decisions rest on.
    data_tests:
      - uplift.unique_key: {name: uplift_runs_key, arguments: {key: [run_id]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: started_at
        description: When the run started, in UTC.
      - name: fingerprint
        description: A hash of the used rows' ids, arms, outcomes and features.
      - name: versions
        description: Versions of Python and the libraries, as JSON.
      - name: settings
        description: The study, as JSON.
      - name: n_units
        description: Units used.
      - {name: outcome, description: "{{ doc('uplift_outcome') }}"}
      - {name: arm, description: "{{ doc('uplift_arm') }}"}
      - {name: estimand, description: "{{ doc('uplift_estimand') }}"}
      - name: estimate
        description: The headline effect.
      - {name: ci_lower, description: "{{ doc('uplift_ci_lower') }}"}
      - {name: ci_upper, description: "{{ doc('uplift_ci_upper') }}"}
      - name: qini
        description: The champion's Qini.
      - name: verdict
        description: targeting_helps or no_evidence.
      - name: policy
        description: The recommended policy.
      - name: profit
        description: The recommended policy's profit.

  - name: uplift__timings
    description: One row per model of the latest `uplift run`. Plain dbt leaves it empty.
    data_tests:
      - uplift.unique_key: {name: uplift_timings_key, arguments: {key: [model]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: step
        description: The model's folder, or test.
      - name: model
        description: The model or test.
      - name: seconds
        description: The time that it took.

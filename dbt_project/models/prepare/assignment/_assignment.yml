models:
  - name: uplift__support
    description: "One row per arm and estimand: whether the data can support an estimate. The counts are for observational studies."
    data_tests:
      - uplift.unique_key: {name: uplift_support_key, arguments: {key: [arm, estimand]}}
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
    data_tests:
      - uplift.unique_key: {name: uplift_overlap_key, arguments: {key: [arm, propensity_from]}}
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
    data_tests:
      - uplift.unique_key: {name: uplift_matches_key, arguments: {key: [arm, treated_id, control_id]}}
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

  - name: int_uplift__assignment
    description: >-
      One row per unit and treated arm, in an observational study: its propensities, whether they are trimmed,
      and its weight after matching.

  - name: int_uplift__assignment_model
    description: "One row: the propensity models as JSON, or NULL in an experiment."

  - name: int_uplift__matchable
    description: >-
      One row per treated arm and unit of that arm or the control that matching may use, in an observational
      study.

  - name: int_uplift__pairs
    description: One row per treated arm, treated unit and control that is matched to it, in an observational study.

  - name: int_uplift__propensities
    description: >-
      One row per unit and treated arm, in an observational study: its estimated chances of that arm and of
      the control.

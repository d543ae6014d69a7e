models:
  - name: uplift__checks
    description: One row per finding, and one for each check that found nothing. A fail stops the run before training.
    data_tests:
      - uplift.unique_key: {name: uplift_checks_key, arguments: {key: [check_name, subject, message]}}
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

  - name: int_uplift__arm_findings
    description: >-
      One row per finding about the arms: those that the study names and the data lacks, and those that are
      too small or too many.

  - name: int_uplift__design_findings
    description: One row per sign that the comparison is not what the study says. Each stops a run unless it is allowed.

  - name: int_uplift__input_findings
    description: One row per fault in the input that leaves nothing to analyse.

  - name: int_uplift__leaks
    description: >-
      One row per feature and target (an outcome or the treatment) that the feature gives away by itself, by its
      bands or by a straight line, among about 20,000 rows.

  - name: int_uplift__screen_sample
    description: One row per unit that the screens predict, up to 200,000. They learn from those that are is_fitted.

  - name: int_uplift__screens
    description: >-
      One row per quick model and unit (row_id), with a prediction that was made without that unit, and one
      per model and feature (feature_id), with its importance. There is a model of each outcome (outcome_id),
      and of each treated arm against the control (arm_id).

  - name: int_uplift__screen_tests
    description: >-
      One row per screen, treated arm and estimand: the gap between the arm's mean prediction and the control's,
      with a Bonferroni-adjusted p-value. An outcome's gap is what adjusting for the features takes off the effect.
      outcome_id is -1 for the screen of the arm.

  - name: int_uplift__failed_rounds
    description: One row per arm and pooled list whose effect fell clearly short of the pilot's on like people.

  - name: int_uplift__suspects
    description: >-
      One row per role and outcome (-1 for the treatment): the features that a finding names, the likeliest first.
      They drive a screen's prediction, make up its gap, or show an imbalance of their own.

  - name: int_uplift__feature_findings
    description: >-
      One row per sign that a feature came after treatment, or that the arms are unlike in the features.
      Those that are marked as stops end a run unless they are allowed; the others warn.

  - name: int_uplift__outcome_warnings
    description: One row per warning about an outcome. The run goes on.

  - name: int_uplift__warnings
    description: One row per warning, those about outcomes included. The run goes on.

  - name: int_uplift__log_findings
    description: One row per fault in the log of assignments that stops a run.

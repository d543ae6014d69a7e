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
      One row per feature and target (an outcome or the treatment): the share of the target's variance that
      the feature explains, by its bands or by a straight line, among about 20,000 rows.

  - name: int_uplift__outcome_warnings
    description: One row per warning about an outcome. The run goes on.

  - name: int_uplift__warnings
    description: One row per warning, those about outcomes included. The run goes on.

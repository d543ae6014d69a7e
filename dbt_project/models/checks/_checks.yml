models:
  - name: uplift__checks
    description: One row per check and subject. A fail stops the run before training.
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

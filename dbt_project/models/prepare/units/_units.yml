models:
  - name: uplift__units
    description: One row per unit that is used, with its outcomes, cleaned features and kept columns under their own names. A name that clashes with one of these columns gets the prefix source_.
    config: {meta: {other_columns: "An outcome, feature or kept column of the source, cleaned."}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - {name: unit_id, description: "{{ doc('uplift_unit_id') }}"}
      - {name: cluster, description: "{{ doc('uplift_cluster') }}"}
      - name: arm
        description: The unit's arm, which may be the control.
      - name: split
        description: train or test.

  - name: uplift__row_counts
    description: One row per reason and arm. The counts add up to the source's rows, apart from empty lines.
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: reason
        description: used, other arm, left out by where, no treatment, no outcome, or assigned with probability 1.
      - name: arm
        description: The rows' arm, which may be the control; NULL if they have none.
      - name: n
        description: Rows.

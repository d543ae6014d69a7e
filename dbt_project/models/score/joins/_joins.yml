models:
  - name: stg_uplift__new_sides
    description: >-
      One row per joined table, event log or set of sent lists of the new rows: how to read it, and what it
      supplies.

  - name: stg_uplift__new_side_columns
    description: "One row per typed column of a log, and for the time of assignment: how to read it."

  - name: stg_uplift__new_clocks
    description: "One row per log, and one for the assignments: how its times are written, and where they end."

  - name: stg_uplift__new_joined
    description: >-
      One row per row of the new rows, still untyped, with the columns of the joined tables and the windows on each
      log.

  - name: stg_uplift__new_side_findings
    description: One row per fault or count in the joined tables and logs.

models:
  - name: stg_uplift__sides
    description: >-
      One row per joined table, event log or set of sent lists of the study: how to read it, and what it supplies.

  - name: stg_uplift__side_columns
    description: "One row per typed column of a log, and for the time of assignment: how to read it."

  - name: stg_uplift__clocks
    description: "One row per log, and one for the assignments: how its times are written, and where they end."

  - name: stg_uplift__joined
    description: >-
      One row per row of the study, still untyped, with the columns of the joined tables and the windows on each
      log.

  - name: stg_uplift__side_findings
    description: One row per fault or count in the joined tables and logs.

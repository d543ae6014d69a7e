models:
  - name: stg_uplift__request
    description: "One row: where the study is, in a file or under a host project's vars."

  - name: stg_uplift__study
    description: "One row: the validated study, with the plan that macros read as JSON."

  - name: stg_uplift__loaded
    description: One row per source row as it was loaded, or one row with a query that reads the files where they lie.

  - name: stg_uplift__source
    description: One row per source row, as it was loaded, with its row and line numbers.

  - name: stg_uplift__columns
    description: "One row per source column that the study types: how to read it, or the problem that prevents that."

  - name: stg_uplift__codes
    description: "One row per id or label column that holds digits: how they are written, and how to restore them."

  - name: stg_uplift__typed
    description: One row per source row, typed, under the user's column names, with the study's SQL worked out.

  - name: stg_uplift__rows
    description: >-
      One row per source row, with its columns named by role and position: y0 (outcome), f0 (feature), k0
      (kept) and b0 (baseline).

models:
  - name: int_uplift__scoring_query
    description: "One row: for `uplift sql`, the query that it translates."

models:
  - name: int_uplift__row_findings
    description: One row per sign that rows were lost or repeated. Each stops a run unless it is allowed.

  - name: int_uplift__losses
    description: >-
      One row per treated arm and way to lose rows: a blank outcome or, with a NULL outcome_id, `where`. It has
      the weighted shares that the arm and the control lost, and their `gap` within strata, with its p-value.
      `size_ratio` is the arm's size over the control's, before the loss.

  - name: int_uplift__where_findings
    description: >-
      One row if `where` drops the arms unevenly and reads a column that the treatment may have changed. A
      column that names a campaign or period cannot have been, and in an observational study the arms differ anyway.

  - name: int_uplift__blank_findings
    description: One row per outcome whose blanks may mean none, or fall much more in one arm.

  - name: int_uplift__lookalikes
    description: >-
      One row per way to match the rows that are in no cluster: on their outcomes, or on any choice of the four
      quarters of their features, so that copies still match when a few columns differ. It counts the sets of two
      to eight matching rows, those that mix arms, and those that mix the rest (outcomes where features were
      matched, and features where outcomes were), beside what chance would give. `is_multiplied` says that every
      distinct row comes in twos, threes, fives or sevens. It reads about 50,000 rows and up to 200 features.

  - name: int_uplift__repeat_findings
    description: One row if at least 2% of the rows are copies of others, beyond chance.

models:
  - name: int_uplift__ranges
    description: >-
      One row per feature: what the study held of it. A new row beyond far_low or far_high is outside the study,
      and so is another level where has_one_level. Where many new rows are beyond near_low or near_high, so are all
      that are beyond lowest or highest.

  - name: int_uplift__gap_rows
    description: >-
      One row per sampled unit in which gaps are sought: in an observational study, or beside the rows that an
      experiment left out because they had no chance of another arm.

  - name: int_uplift__gaps
    description: >-
      One row per condition of a gap, which is a kind of unit that lacks the arm arm_id (NULL: the study can compare
      no arms there). A condition holds if the feature has a value, above low, below high and equal to level_key as
      far as those are set; or, without is_inside, if that is not so. With no feature_id it is about the linear
      score, whose terms are the rows with no gap_id.

  - name: int_uplift__exclusions
    description: >-
      One row per unit that may not be treated, with a NULL arm_id, or else per unit and treated arm that it may not
      get. Its `exclusion` is `ineligible` or, as always for a single arm, `outside_study`.

  - name: int_uplift__in_gaps
    description: One row per unit in a gap and arm that the gap lacks. arm_id is NULL for the control.

  - name: int_uplift__date_spans
    description: "One row per date feature: its percentiles and its latest day, which stands for the study's own time."

  - name: int_uplift__campaign_time
    description: "One row: the median day of assignment, in days since 1970, if the study has assigned_at."

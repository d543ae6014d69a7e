models:
  - name: int_uplift__new_gaps
    description: >-
      One row per kind of new unit that the study never held, by int_uplift__ranges. It is laid out as
      int_uplift__gaps is.

  - name: int_uplift__new_exclusions
    description: One row per new unit that may not be treated, or per unit and arm, as in int_uplift__exclusions.

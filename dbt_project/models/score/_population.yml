models:
  - name: int_uplift__new_exclusions
    description: The new units that may not be treated, laid out as int_uplift__exclusions is.

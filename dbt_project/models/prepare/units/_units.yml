models:
  - name: uplift__units
    description: One row per unit that is used, with its outcomes, cleaned features and kept columns under their own names. A name that clashes with one of these columns gets the prefix source_.
    config: {meta: {other_columns: "An outcome, feature or kept column of the source, cleaned."}}
    data_tests:
      - uplift.unique_key: {name: uplift_units_key, arguments: {key: [unit_id]}}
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
    data_tests:
      - uplift.unique_key: {name: uplift_row_counts_key, arguments: {key: [reason, arm], nullable: [arm]}}
    columns:
      - {name: study, description: "{{ doc('uplift_study') }}"}
      - {name: run_id, description: "{{ doc('uplift_run_id') }}"}
      - name: reason
        description: used, other arm, left out by where, no treatment, no outcome, weight of 0, assigned with probability 1, or stratum lacks an arm.
      - name: arm
        description: The rows' arm, which may be the control; NULL if they have none.
      - name: n
        description: Rows.

  - name: int_uplift__accounted_rows
    description: >-
      One row per source row, with the reason that it is used or left out. `probability` is its chance of the arm
      that it got, where that is logged or follows from its stratum.

  - name: int_uplift__labelled_rows
    description: One row per source row, with its arm and any reason to leave it out that the row itself shows.

  - name: int_uplift__strata
    description: One row per stratum and arm in it, with the arm's weighted share. Without strata it is empty.

  - name: int_uplift__arm_spellings
    description: >-
      One row per spelling in the treatment column. arm_id is 0 for the control and NULL for an arm that is
      left out.

  - name: int_uplift__arms
    description: One row per arm, the control included, with its size and what the study says of it.

  - name: int_uplift__comparisons
    description: "One row per outcome and treated arm: their names, and whether there is enough to learn from."

  - name: int_uplift__named_arms
    description: >-
      One row per setting of the study and arm that it names, with any amount. An amount for every arm has a
      NULL label.

  - name: int_uplift__outcome_rows
    description: One row per unit and outcome.

  - name: int_uplift__outcome_totals
    description: "One row per outcome, given arm and split: the outcome's counts, sums and range."

  - name: int_uplift__ranked_groups
    description: >-
      One row per cluster or lone unit, with a split and a fold that are exact within each arm. A study with
      over 100,000 of them has no rows here.

  - name: int_uplift__units
    description: One row per unit that is used, with its arm, weight, probability, split, fold key and block.

  - name: int_uplift__step_shares
    description: >-
      One row: the share of units that come after each cut of sequential validation, or 0 for a cut that is
      not made. A study's own test_split is the last cut.

  - name: int_uplift__caps
    description: "One row per capped outcome: the amount."

  - name: int_uplift__stratum_designs
    description: >-
      One row per stratum: the arms that it has, as bits, if it lacks some; whether its rows stand for the customers
      at large; and how much a learner should heed one of them.

models:
  - name: int_uplift__band_counts
    description: >-
      One row per feature and band that has units: their number, kept so that new rows can be compared with
      it.

  - name: int_uplift__bands
    description: >-
      One row per feature and band. The bands are a category's levels; a number's values if it has ten at
      most, else its tenths among about 100,000 rows. A band holds the values above the last band's `up_to`.

  - name: int_uplift__encoded
    description: "One row per unit, with each feature as a number: v0, v1 and so on."

  - name: int_uplift__features
    description: "One row per feature: its name, and whether it is a number, a date or a category."

  - name: int_uplift__matrix
    description: One row per unit, with the learners' columns x0, x1 and so on. The Python steps read it.

  - name: int_uplift__matrix_columns
    description: >-
      One row per column that the learners see. One-hot gives each of a category's 100 commonest levels a
      column, which has that level's code, except the first in sorted order.

  - name: int_uplift__sample
    description: >-
      One row per unit that Python holds in memory: all of them, or in a large study the same random share of
      each arm.

  - name: int_uplift__spellings
    description: >-
      One row per category and spelling: its level, and the level's code, which is its rank among training
      rows.

models:
  - name: int_uplift__dr_scores
    description: One row per unit, outcome and treated arm, with its doubly robust score.

  - name: int_uplift__fitted
    description: >-
      One row per part of what was learned. The parts `model` and `steps` hold the final model and those of
      the steps as JSON; the others are features' importances and the tree's nodes.

  - name: int_uplift__predictions
    description: >-
      One row per unit, outcome and treated arm: its expected outcomes and the list's score, out of fold; and
      the scores of its step's learners, which never saw it. In step 0, the champion's is the list's.

  - name: int_uplift__scored_rows
    description: >-
      One row per unit, outcome and treated arm that can be judged. It is all that evaluation reads: the unit's
      step, side, weights, outcome and doubly robust score, and each ranker's score.

  - name: int_uplift__wide_scores
    description: >-
      One row per unit, outcome and treated arm, with a column for each ranker's score. The view
      uplift__scores reads it.

  - name: int_uplift__shares
    description: >-
      One row per outcome, split and given arm: the arm's probability in an experiment that logs none. That is
      the planned share, else the observed one.

  - name: int_uplift__examples
    description: One row per unit that the deployed model is distilled on, with its encoded features.

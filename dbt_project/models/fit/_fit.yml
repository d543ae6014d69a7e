models:
  - name: int_uplift__dr_scores
    description: One row per unit, outcome and treated arm, with its doubly robust score.

  - name: int_uplift__fitted
    description: >-
      One row per part of what was learned. The part `model` holds every learner as JSON; the others are
      features' importances and the tree's nodes.

  - name: int_uplift__predictions
    description: >-
      One row per unit, outcome and treated arm: its expected outcomes and its scores. Every learner scores
      the test rows; the champion also scores the rest, out of fold.

  - name: int_uplift__shares
    description: >-
      One row per outcome, split and given arm: the arm's probability in an experiment that logs none. That is
      the planned share, else the observed one.

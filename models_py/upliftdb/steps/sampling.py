"""The rows of int_uplift__sample as arrays, in an order that their ids fix."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from upliftdb.learners.design import Design
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.sample import Sample, fitting_weights, fold_count
from upliftdb.steps.relations import Relation, numbers


@dataclass(frozen=True)
class Rows:
    """The rows that the final model is fitted on come first."""

    x: np.ndarray
    is_category: np.ndarray
    arm: np.ndarray
    key: np.ndarray
    step: np.ndarray
    weight: np.ndarray
    # The chance of the arm that the row got, where an experiment's vary; else 1.
    probability: np.ndarray
    # Rows with a lopsided chance say less about uplift, and count for less in learning it.
    learning_weight: np.ndarray
    open_arms: np.ndarray
    outcomes: list[np.ndarray]
    n_training: int

    @classmethod
    def read(cls, sample: Relation, columns: Relation, n_outcomes: int) -> Rows:
        is_category = numbers(columns.table().sort_by("position"), "is_category").astype(bool)
        outcomes = [f"y{position}" for position in range(n_outcomes)]
        fixed = [
            "is_held_out",
            "step",
            "draw",
            "given_arm",
            "fold_key",
            "sample_weight",
            "probability",
            "learning_weight",
            "open_arms",
        ]
        names = [f"x{position}" for position in range(len(is_category))]
        table = sample.table(fixed + outcomes + names)
        is_held_out = numbers(table, "is_held_out").astype(bool)
        order = np.lexsort([numbers(table, "draw"), is_held_out])
        x = np.empty((len(order), len(names)))
        for position, name in enumerate(names):
            x[:, position] = numbers(table, name)[order]
            table = table.drop_columns(name)
        arm = numbers(table, "given_arm")[order].astype(np.uint8)
        step, weight = numbers(table, "step")[order], numbers(table, "sample_weight")[order]
        probability = np.nan_to_num(numbers(table, "probability")[order], nan=1)
        key, ys = numbers(table, "fold_key")[order], [numbers(table, y)[order] for y in outcomes]
        design = (
            probability,
            numbers(table, "learning_weight")[order],
            table["open_arms"].fill_null(-1).to_numpy()[order],
        )
        del table
        pa.default_memory_pool().release_unused()
        return cls(x, is_category, arm, key, step, weight, *design, ys, int(np.sum(~is_held_out)))

    @property
    def n_arms(self) -> int:
        return int(self.arm.max()) + 1

    def design(self) -> Design:
        return Design.fit(self.x[: self.n_training], self.is_category)

    def training(self, design: Design, is_randomized: bool) -> Sample:
        rows = slice(self.n_training)
        inputs = Inputs.of(self.x[rows], design)
        weight = fitting_weights(
            self.weight * self.learning_weight / self.probability, self.arm, is_randomized
        )
        rest = self.arm[rows], self.key[rows], weight[rows]
        open_arms = self.open_arms[rows] if (self.open_arms >= 0).any() else None
        return Sample(inputs, *rest, self.n_arms, fold_count(self.n_training), open_arms)

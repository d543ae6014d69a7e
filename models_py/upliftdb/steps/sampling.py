"""The rows of int_uplift__sample as arrays, in an order that their ids fix."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from upliftdb.learners.design import Design
from upliftdb.learners.sample import Inputs, Sample, fitting_weights, fold_count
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
        del table
        pa.default_memory_pool().release_unused()
        return cls(
            x, is_category, arm, key, step, weight, probability, ys, int(np.sum(~is_held_out))
        )

    @property
    def n_arms(self) -> int:
        return int(self.arm.max()) + 1

    def design(self) -> Design:
        return Design.fit(self.x[: self.n_training], self.is_category)

    def training(self, design: Design, is_randomized: bool) -> Sample:
        rows = slice(self.n_training)
        inputs = Inputs(self.x[rows], self.is_category, design.terms(self.x[rows]))
        weight = fitting_weights(self.weight / self.probability, self.arm, is_randomized)
        rest = self.arm[rows], self.key[rows], weight[rows]
        return Sample(inputs, *rest, self.n_arms, fold_count(self.n_training))

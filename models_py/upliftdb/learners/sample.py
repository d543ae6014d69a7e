"""The rows that learners are fitted on, and the rows that they score."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from upliftdb.learners.design import Design
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.parallel import slices

# The key of a row that no model was fitted on.
NEW = -1
_CELLS_A_BATCH = 400_000


@dataclass(frozen=True)
class Sample:
    """Training rows. Those of one cluster share a `key`, which fixes their fold and their trees."""

    inputs: Inputs
    arm: np.ndarray
    key: np.ndarray
    weight: np.ndarray
    n_arms: int
    n_folds: int
    # The arms that each row could have got, as bits, unless every row could have got them all.
    open_arms: np.ndarray | None = None

    def could_get(self, arm: int) -> np.ndarray:
        return (
            np.ones(len(self.arm), bool)
            if self.open_arms is None
            else self.open_arms >> arm & 1 > 0
        )

    @functools.cached_property
    def fold(self) -> np.ndarray:
        return (self.key % self.n_folds).astype(np.uint8)

    def take(self, rows: np.ndarray | slice) -> Sample:
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return replace(
            self,
            inputs=self.inputs.take(rows),
            arm=self.arm[rows],
            key=self.key[rows],
            weight=self.weight[rows],
            open_arms=None if self.open_arms is None else self.open_arms[rows],
        )

    def extended(self, columns: np.ndarray) -> Sample:
        return replace(self, inputs=self.inputs.extended(columns))


def fitting_weights(weight: np.ndarray, arm: np.ndarray, is_randomized: bool) -> np.ndarray:
    """Weights that average 1, from sampling weights over any known probabilities.

    In an experiment they do so in each arm, which makes it one with constant shares.
    """
    group = arm if is_randomized else np.zeros_like(arm)
    return weight * (np.bincount(group)[group] / np.bincount(group, weight)[group])


def fold_count(rows: int) -> int:
    """Divisors of 12: keys are balanced within each arm modulo 12."""
    return 6 if rows < 10_000 else 4 if rows < 300_000 else 2


def by_fold(sample: Sample, predict: Callable[[Inputs, int], np.ndarray]) -> np.ndarray:
    """Each row's prediction by the models that were fitted without it."""
    result = np.empty(0)
    for rows, fold in fold_parts(sample.key, sample.n_folds, sample.inputs.width):
        part = predict(sample.inputs.take(rows), fold)
        if not len(result):
            result = np.empty((len(sample.key), *part.shape[1:]))
        result[rows] = part
    return result


def fold_parts(key: np.ndarray, n_folds: int, width: int) -> Iterator[tuple[np.ndarray, int]]:
    """Batches of row positions, each with the one fold that its rows were held out in, or NEW."""
    for part in slices(len(key), max(1000, _CELLS_A_BATCH // max(width, 1))):
        folds = np.where(key[part] == NEW, NEW, key[part] % n_folds)
        for fold in np.unique(folds):
            yield np.flatnonzero(folds == fold) + part.start, int(fold)


def batches(
    design: Design, x: np.ndarray, key: np.ndarray, n_folds: int
) -> Iterator[tuple[np.ndarray, Inputs, int]]:
    """Each of `fold_parts`, with its inputs."""
    for rows, fold in fold_parts(key, n_folds, x.shape[1]):
        yield rows, Inputs.of(x[rows], design), fold

"""The `forest` and `tree` learners: what their trees are grown on, and how far they are trusted."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from upliftdb.errors import StudyError
from upliftdb.learners.forest.binning import Bins
from upliftdb.learners.forest.ensemble import Forest, Shape
from upliftdb.learners.sample import NEW
from upliftdb.learners.serialisation import storable
from upliftdb.learners.stack import Prior, Residuals, fit_stack
from upliftdb.learners.thinning import at_most

_ROWS_TO_CALIBRATE = 100_000


@dataclass(frozen=True)
class TreeData:
    """Training rows with their held-out arm probabilities and expected outcome."""

    bins: Bins
    binned: np.ndarray
    arm: np.ndarray
    key: np.ndarray
    y: np.ndarray
    expected: np.ndarray
    probability: np.ndarray
    weight: np.ndarray

    def grow(self, shape: Shape, seed: int, n_jobs: int | None = None) -> Forest:
        if shape.criterion in ("kl", "chi_squared") and not np.all((self.y == 0) | (self.y == 1)):
            raise StudyError(
                f"The criterion '{shape.criterion}' needs a yes/no outcome. "
                "Use 'causal' or 'euclidean' for a numeric one."
            )
        # Overlap weights (Li and Li 2019) balance the arms in every leaf, and are bounded.
        shares = (np.bincount(self.arm) / len(self.arm)).astype(np.float32)
        ratio = np.divide(shares, self.probability, dtype=np.float32)
        weight = np.take_along_axis(ratio, self.arm[:, None], 1)[:, 0] / (ratio @ (1 - shares))
        del ratio
        outcome = self.y - self.expected if shape.criterion == "causal" else self.y
        rows = self.bins, self.binned, self.arm, outcome, weight * self.weight, self.key
        return Forest.fit(*rows, self.probability.shape[1], shape, seed, n_jobs)

    def take(self, rows: np.ndarray) -> TreeData:
        arrays = {name: value[rows] for name, value in vars(self).items() if name != "bins"}
        return replace(self, **arrays)

    def residuals(self, arm: int) -> Residuals:
        """Of rows that are in `arm` or the control."""
        e = self.probability[:, arm] / (self.probability[:, arm] + self.probability[:, 0])
        return Residuals(self.y - self.expected, (self.arm > 0) - e, self.weight, self.key, 1)


@storable("CalibratedForest")
@dataclass(frozen=True)
class CalibratedForest:
    """A forest whose spread is scaled to what its out-of-bag scores bear out."""

    forest: Forest
    slope: np.ndarray
    offset: np.ndarray

    @classmethod
    def fit(
        cls, data: TreeData, shape: Shape, seed: int, n_jobs: int | None = None
    ) -> CalibratedForest:
        forest = data.grow(shape, seed, n_jobs)
        level = forest.uplift[forest.starts[:-1]].mean(axis=0)
        is_used = np.zeros(len(data.y), bool)
        is_used[at_most(_ROWS_TO_CALIBRATE, len(is_used))] = True
        slope = np.ones(len(level))
        for arm in range(1, len(level) + 1):
            pair = data.take(is_used & np.isin(data.arm, [0, arm]))
            scores = {"forest": forest.predict(pair.binned, pair.key, n_jobs)[:, arm - 1]}
            residuals = pair.residuals(arm)
            del pair
            slope[arm - 1] = fit_stack(scores, residuals, lambda _: Prior()).weights.get(
                "forest", 0.0
            )
        return cls(forest, slope, level * (1 - slope))

    def predict(self, binned: np.ndarray, key: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        return self.forest.predict(binned, key, n_jobs) * self.slope + self.offset


@storable("SingleTree")
@dataclass(frozen=True)
class SingleTree:
    """The tree of all training rows, last, after one without each fold."""

    members: list[Forest]

    @classmethod
    def fit(cls, data: TreeData, shape: Shape, n_folds: int) -> SingleTree:
        parts = [data.take(data.key % n_folds != k) for k in range(n_folds)]
        return cls([part.grow(shape, 0) for part in [*parts, data]])

    def predict(self, binned: np.ndarray, fold: int) -> np.ndarray:
        return self.members[fold].predict(binned, np.full(len(binned), NEW))


def readable_shape(rows: int, criterion: str) -> Shape:
    """Three questions at most, none about a sliver of the rows or about plain noise."""
    least_gain = 7.0 if criterion == "causal" else 0.0
    return Shape(1, 3, max(20, rows // 25), None, criterion, honest=False, min_gain=least_gain)

"""What the scikit-learn style learners share: checking input, folds, and the propensity."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from upliftdb.learners.columns import Columns
from upliftdb.learners.design import Design
from upliftdb.learners.nuisance import PROPENSITY, Propensity
from upliftdb.learners.regressor import Recipe
from upliftdb.learners.sample import Inputs, Sample, by_fold, fitting_weights

LEAST_ROWS_AN_ARM = 12


@dataclass(frozen=True)
class Training:
    x: np.ndarray
    y: np.ndarray
    arm: np.ndarray
    key: np.ndarray
    # Sampling weights, over any logged probabilities.
    weight: np.ndarray
    n_arms: int
    is_randomized: bool

    def without_weightless_rows(self) -> Training:
        if (kept := self.weight > 0).all():
            return self
        arrays = {name: getattr(self, name)[kept] for name in ("x", "y", "arm", "key", "weight")}
        return replace(self, **arrays)

    def sample(self, design: Design, n_folds: int, rows: slice | np.ndarray) -> Sample:
        x = np.asarray(self.x[rows], np.float64)
        inputs = Inputs(x, design.is_category, design.terms(x))
        return Sample(
            inputs, self.arm[rows], self.key[rows], self.weight[rows], self.n_arms, n_folds
        )

    def propensity(self, sample: Sample, seed: int, recipe: Recipe = PROPENSITY) -> Propensity:
        """A model of the assignment, unless it predicts no better than the arms' shares."""
        constant = Propensity.constant(sample)
        if self.is_randomized:
            return constant
        fitted = Propensity.fit(sample, seed, recipe)
        given = by_fold(sample, fitted.predict)[np.arange(len(sample.arm)), sample.arm]
        return (
            fitted if sample.weight @ np.log(given / constant.shares[sample.arm]) > 2 else constant
        )


class Learner(BaseEstimator):
    random_state: int | None
    randomized: bool

    def fit(
        self,
        X: Any,
        y: Any,
        treatment: Any,
        *,
        assignment_probability: Any = None,
        cluster: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """`treatment` is 0 for the control, and any other whole number for a treated arm.

        `assignment_probability` is the known probability of the arm that each row got; without it
        the propensity is estimated, unless `randomized`. Rows of a `cluster` are held out together.
        `sample_weight` is the number of units that each row stands for.
        """
        self.columns_ = Columns.fit(X)
        x = self.columns_.matrix(X)
        self.n_features_in_ = x.shape[1]
        if self.columns_.names is not None:
            self.feature_names_in_ = np.array(self.columns_.names, object)
        labels = _numbers("treatment", treatment, len(x))
        found = np.sort(pd.unique(labels))
        if not 2 <= len(found) <= 100 or found[0] != 0 or np.any(found % 1):
            raise ValueError("treatment must be 0 for the control and 1, 2, ... for treated arms.")
        self.arms_ = found[1:].astype(int)
        arm = np.searchsorted(found, labels).astype(np.uint8)
        del labels
        counts = np.bincount(arm)
        if counts.min() < LEAST_ROWS_AN_ARM:
            raise ValueError(f"Each arm needs {LEAST_ROWS_AN_ARM} rows; one has {counts.min()}.")
        weight: np.ndarray = np.broadcast_to(np.float32(1), len(x))
        if assignment_probability is not None:
            given = _numbers("assignment_probability", assignment_probability, len(x))
            if given.min() <= 0 or given.max() >= 1:
                raise ValueError("assignment_probability must be above 0 and below 1.")
            weight = 1 / given
        rng = np.random.default_rng(self.random_state)
        key = _keys(arm, cluster, rng)
        is_randomized = self.randomized or assignment_probability is not None
        if sample_weight is not None:
            weight = weight * _weights(sample_weight, arm)
        if sample_weight is not None or assignment_probability is not None:
            weight = fitting_weights(weight, arm, is_randomized)
        y = _numbers("y", y, len(x))
        training = Training(x, y, arm, key, weight, len(found), is_randomized)
        self._fit(training.without_weightless_rows(), int(rng.integers(2**30)))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Uplift by row; with several treated arms, a column for each of `arms_`."""
        check_is_fitted(self)
        uplift = self._predict(self.columns_.matrix(X))
        return uplift[:, 0] if len(self.arms_) == 1 else uplift

    def _fit(self, training: Training, seed: int) -> None:
        raise NotImplementedError

    def _predict(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def _numbers(name: str, values: Any, rows: int) -> np.ndarray:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers.") from None
    if numbers.shape != (rows,):
        raise ValueError(f"{name} must have a value for each of X's {rows} rows.")
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} holds a missing or infinite value; drop those rows.")
    return numbers


def _weights(values: Any, arm: np.ndarray) -> np.ndarray:
    weights = _numbers("sample_weight", values, len(arm))
    if weights.min() < 0 or np.bincount(arm, weights > 0).min() < LEAST_ROWS_AN_ARM:
        raise ValueError(
            f"sample_weight must not be negative, and each arm needs {LEAST_ROWS_AN_ARM} rows "
            "whose weight is not zero."
        )
    return weights


def _keys(arm: np.ndarray, cluster: Any, rng: np.random.Generator) -> np.ndarray:
    """Shuffled numbers, consecutive within an arm so that its rows spread evenly over folds."""
    if cluster is not None:
        codes, names = pd.factorize(pd.Series(cluster))
        if len(codes) != len(arm):
            raise ValueError(f"cluster must have a value for each of X's {len(arm)} rows.")
        alone = codes < 0
        codes[alone] = len(names) + np.arange(alone.sum())
        return rng.permutation(codes.max() + 1)[codes]
    key, start = np.empty(len(arm), np.int64), 0
    for value, count in enumerate(np.bincount(arm)):
        key[arm == value] = start + rng.permutation(count)
        start += count
    return key

"""Unpenalised logistic and linear regression on all rows, for the classical estimators."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from upliftdb.learners.inputs import linear_score
from upliftdb.learners.parallel import IMPORTING
from upliftdb.learners.serialisation import storable


def logistic_regression(**settings: float) -> Any:
    """scikit-learn takes a second to import, and most experiments never need it."""
    with IMPORTING:
        from sklearn.linear_model import LogisticRegression
    return LogisticRegression(solver="newton-cholesky", **settings)


def fit_log_odds(terms: np.ndarray, arm: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each treated arm, the coefficients of its log-odds against the control."""
    coefficients = np.zeros((int(arm.max()), terms.shape[1] + 1))
    for treated, row in enumerate(coefficients, start=1):
        pair = np.isin(arm, [0, treated])
        row[0] = np.log(weight[arm == treated].sum() / weight[arm == 0].sum())
        if terms.size:
            # The penalty only keeps collinear or separating terms finite.
            model = logistic_regression(C=1e6, tol=1e-10, max_iter=50)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                model.fit(terms[pair], arm[pair] > 0, weight[pair])
            row[:] = np.r_[model.intercept_, model.coef_[0]]
    return coefficients


@storable("Regressions")
@dataclass(frozen=True)
class Regressions:
    """Weighted least squares in each arm.

    A regression's mean prediction over some units is a weighted mean of its own arm's outcomes.
    `weights[arm, target]` has the coefficients of those weights, for the units of each arm and,
    last, for all units. `scale` corrects the residuals for the degrees of freedom.
    """

    coefficients: np.ndarray
    weights: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(
        cls,
        terms: np.ndarray,
        y: np.ndarray,
        arm: np.ndarray,
        weight: np.ndarray,
        key: np.ndarray,
        is_randomized: bool,
    ) -> Regressions:
        """With too few rows a term, each arm gets an intercept only. That is no adjustment, so
        outside an experiment its weights are NaN and it gives no estimate. In an experiment, the
        rows that share a `key` count as one, since a feature of clusters can overfit them."""
        rows_a_term = 5 if is_randomized else 2
        width, n_arms = terms.shape[1] + 1, int(arm.max()) + 1
        arm = np.where(np.isnan(y), -1, arm)
        counts = np.maximum(np.bincount(arm[arm >= 0], minlength=n_arms), 1)
        groups = [len(np.unique(key[arm == each])) for each in range(n_arms)]
        used = width if min(groups if is_randomized else counts) >= rows_a_term * width else 1
        grams, moments = np.zeros((n_arms, used, used)), np.zeros((n_arms, used))
        for start in range(0, len(y), 50_000):
            for each in range(n_arms):
                rows = start + np.flatnonzero(arm[start : start + 50_000] == each)
                block = np.column_stack([np.ones(len(rows)), terms[rows, : used - 1]])
                grams[each] += (block.T * weight[rows]) @ block
                moments[each] += (weight[rows] * y[rows]) @ block
        totals = np.vstack([grams[:, 0], grams[:, 0].sum(0)])
        targets = totals / np.maximum(totals[:, :1], 1e-300)
        inverses = np.linalg.pinv(grams, rcond=1e-11, hermitian=True)
        ranks = np.einsum("aij,aji->a", inverses, grams).round()
        fitted = cls(
            np.zeros((n_arms, width)),
            np.zeros((n_arms, n_arms + 1, width)),
            np.sqrt(np.maximum(counts - 1, 1) / np.maximum(counts - ranks, 1)),
        )
        fitted.coefficients[:, :used] = np.einsum("aij,aj->ai", inverses, moments)
        fitted.weights[:, :, :used] = np.einsum("aij,tj->ati", inverses, targets)
        if used < width and not is_randomized:
            fitted.weights[:, :, 0] = np.nan
        return fitted

    def predict(self, terms: np.ndarray) -> np.ndarray:
        return np.column_stack([linear_score(terms, row) for row in self.coefficients])

    def weight(self, terms: np.ndarray, given: np.ndarray, arm: int, target: int) -> np.ndarray:
        """Each row's weight in the comparison of `arm` with the control among `target`."""
        treated, control = (linear_score(terms, self.weights[each, target]) for each in (arm, 0))
        return np.where(given == arm, treated, control)

"""`auto`: a constant effect, plus as much of each candidate's variation as held-out rows support.

The R loss is noisy, so weights that minimise it overfit. These are posterior means instead, under
a prior that the weights are not negative, that few matter, and that all may be next to zero.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from upliftdb.learners.sample import NEW
from upliftdb.learners.serialisation import storable

_DRAWS = 20_000
_CHANCE_OF_NOTHING = 0.5
_CONCENTRATION = 0.3
_NEGLIGIBLE = 0.01


@storable("Stack")
@dataclass(frozen=True)
class Stack:
    weights: dict[str, float]
    # By fold. Each fold's members have a mean of their own, which says nothing about its rows.
    offsets: np.ndarray

    def predict(self, candidates: dict[str, np.ndarray], fold: int, rows: int) -> np.ndarray:
        result = np.full(rows, self.offsets.mean() if fold == NEW else self.offsets[fold])
        for name, weight in self.weights.items():
            result += weight * candidates[name]
        return result


@dataclass(frozen=True)
class Residuals:
    """What the shared models leave of the outcome and the treatment, on held-out rows."""

    outcome: np.ndarray
    treatment: np.ndarray
    weight: np.ndarray
    key: np.ndarray
    n_folds: int


def fit_stack(candidates: dict[str, np.ndarray], residuals: Residuals) -> Stack:
    """Empties `candidates`, so that a large sample's are in memory once."""
    fold = residuals.key % residuals.n_folds
    precision = residuals.weight * residuals.treatment**2
    signal = residuals.weight * residuals.treatment * residuals.outcome
    constant = signal.sum() / precision.sum()

    totals = np.maximum(np.bincount(fold, precision, residuals.n_folds), 1e-300)
    means = {
        name: np.bincount(fold, precision * values, residuals.n_folds) / totals
        for name, values in candidates.items()
    }
    columns = np.empty((len(fold), len(means)), order="F")
    for at, name in enumerate(means):
        columns[:, at] = candidates.pop(name) - means[name][fold]
    least = 1e-9 * (np.std(residuals.outcome) + abs(constant))
    spreads = np.array([column.std() for column in columns.T])
    names = [name for name, spread in zip(means, spreads, strict=True) if spread > least]
    weights: dict[str, float] = {}
    if names:
        for to, kept in enumerate(np.flatnonzero(spreads > least)):
            columns[:, to] = columns[:, kept]
        columns = columns[:, : len(names)]
        found = _posterior_mean(columns, signal - constant * precision, precision, residuals.key)
        size = found * spreads[spreads > least]
        weights = {names[j]: found[j] for j in np.flatnonzero(size > _NEGLIGIBLE * size.sum())}
    offsets = np.full(residuals.n_folds, constant)
    for name, weight in weights.items():
        offsets -= weight * means[name]
    return Stack(weights, offsets)


def _posterior_mean(
    columns: np.ndarray, signal: np.ndarray, precision: np.ndarray, key: np.ndarray
) -> np.ndarray:
    gram = np.array([(column * precision) @ columns for column in columns.T])
    moment = signal @ columns
    root = np.linalg.cholesky(gram + 1e-8 * np.diag(np.diag(gram)))
    best = nnls(root.T, np.linalg.solve(root, moment), maxiter=1000)[0]

    # The noise level, from the spread of the loss's gradient over clusters.
    error = signal - precision * (columns @ best)
    cluster = np.unique(key, return_inverse=True)[1]
    spread = [np.sum(np.bincount(cluster, error * column) ** 2) for column in columns.T]
    noise = max(float(np.mean(spread / np.diag(gram))), 1e-300)

    # With a strong signal no draw comes near the optimum, which then takes all the weight.
    draws = np.vstack([_prior(len(best)), best])
    log_likelihood = (draws @ moment - np.sum((draws @ gram) * draws, axis=1) / 2) / noise
    likelihood = np.exp(log_likelihood - log_likelihood.max())
    return likelihood @ draws / likelihood.sum()


@functools.cache
def _prior(candidates: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    total = rng.lognormal(0, 0.35, _DRAWS) * (rng.random(_DRAWS) > _CHANCE_OF_NOTHING)
    return total[:, None] * rng.dirichlet(np.full(candidates, _CONCENTRATION), _DRAWS)

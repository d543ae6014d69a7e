"""`auto`: a constant effect, plus as much of each candidate's variation as held-out rows support.

The R loss is noisy, so weights that minimise it overfit. These are posterior means instead, under
a prior that the weights are not negative, that few matter, and that all may be next to zero.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from upliftdb.learners.sample import NEW
from upliftdb.learners.serialisation import storable

_DRAWS = 20_000
_NEGLIGIBLE = 0.01


@dataclass(frozen=True)
class Prior:
    """What the weights are expected to be before the held-out rows are seen."""

    chance_of_nothing: float = 0.5
    # Otherwise their sum is log-normal round 1, and they share it as a Dirichlet distribution does.
    spread: float = 0.35
    concentrations: tuple[float, ...] = (1.0,)
    # The held-out loss is this many times as noisy as it seems, since every fold's fit has seen the others.
    doubt: float = 1.0


def prior_for(names: Sequence[str]) -> Prior:
    """Products have already weighed their own evidence, so they start with most of the weight."""
    is_product = np.array([name.endswith("products") for name in names])
    shares = np.where(is_product, 3 / max(is_product.sum(), 1), 1.3 / max((~is_product).sum(), 1))
    return Prior(0.15, 0.2, tuple(shares), 1.5)


@storable("Stack")
@dataclass(frozen=True)
class Stack:
    weights: dict[str, float]
    # By fold. Each fold's members have a mean of their own, which says nothing about its rows.
    offsets: np.ndarray
    # What new rows add to their mean, where a candidate has a member of its own for them.
    new_shift: float = 0.0

    def predict(self, candidates: dict[str, np.ndarray], fold: int, rows: int) -> np.ndarray:
        result = np.full(
            rows, self.offsets.mean() + self.new_shift if fold == NEW else self.offsets[fold]
        )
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


def fit_stack(
    candidates: dict[str, np.ndarray],
    residuals: Residuals,
    prior: Callable[[Sequence[str]], Prior] = prior_for,
) -> Stack:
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
    spread = 0.0
    if names:
        for to, kept in enumerate(np.flatnonzero(spreads > least)):
            columns[:, to] = columns[:, kept]
        columns = columns[:, : len(names)]
        found = _posterior_mean(
            columns, signal - constant * precision, precision, residuals.key, prior(names)
        )
        size = found * spreads[spreads > least]
        spread = float(np.var(columns @ found))
        weights = {names[j]: found[j] for j in np.flatnonzero(size > _NEGLIGIBLE * size.sum())}
    offsets = np.full(residuals.n_folds, constant)
    for name, weight in weights.items():
        offsets -= weight * means[name]
    # A fold's mean also moves with the units that it happens to hold, and that part has to stay.
    by_members = (
        np.sum((signal - constant * precision) ** 2) / precision.sum() ** 2 / residuals.n_folds
    )
    by_units = spread * residuals.n_folds / len(fold)
    pooled = np.average(offsets, weights=totals)
    return Stack(weights, pooled + (offsets - pooled) * by_members / (by_members + by_units or 1))


def shrunk_across_arms(stacks: list[Stack], means: np.ndarray, noise: np.ndarray) -> list[Stack]:
    """The best of many arms looks better than it is, so each level moves toward their mean."""
    noise = np.maximum(noise, 1e-300)
    real_spread = max(means.var(ddof=1) - noise.mean(), 0) + noise.mean() / (len(means) - 1)
    shifts = (
        (np.average(means, weights=noise.min() / noise) - means) * noise / (noise + real_spread)
    )
    return [replace(s, offsets=s.offsets + shift) for s, shift in zip(stacks, shifts, strict=True)]


def _posterior_mean(
    columns: np.ndarray, signal: np.ndarray, precision: np.ndarray, key: np.ndarray, prior: Prior
) -> np.ndarray:
    gram = np.array([(column * precision) @ columns for column in columns.T])
    moment = signal @ columns
    root = np.linalg.cholesky(gram + 1e-8 * np.diag(np.diag(gram)))
    best = nnls(root.T, np.linalg.solve(root, moment), maxiter=1000)[0]

    # The noise level, from the spread of the loss's gradient over clusters.
    error = signal - precision * (columns @ best)
    cluster = np.unique(key, return_inverse=True)[1]
    spread = [np.sum(np.bincount(cluster, error * column) ** 2) for column in columns.T]
    noise = prior.doubt * max(float(np.mean(spread / np.diag(gram))), 1e-300)

    # With a strong signal no draw comes near the optimum, which then takes all the weight.
    draws = np.vstack([_draws(prior), best])
    log_likelihood = (draws @ moment - np.sum((draws @ gram) * draws, axis=1) / 2) / noise
    likelihood = np.exp(log_likelihood - log_likelihood.max())
    return likelihood @ draws / likelihood.sum()


@functools.cache
def _draws(prior: Prior) -> np.ndarray:
    rng = np.random.default_rng(0)
    total = rng.lognormal(0, prior.spread, _DRAWS) * (rng.random(_DRAWS) > prior.chance_of_nothing)
    return total[:, None] * rng.dirichlet(prior.concentrations, _DRAWS)

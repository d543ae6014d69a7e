"""Cross-fitted lasso. Every fold's fit and its held-out loss come from per-fold Gram matrices."""

from __future__ import annotations

import numpy as np

from upliftdb.learners import links
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.kernels import kernel
from upliftdb.learners.parallel import slices

_PENALTIES = np.geomspace(1, 0.002, 22)
_MOST_SWEEPS = 200
_TOLERANCE = 1e-4


def held_out_score(inputs: Inputs, coefficients: np.ndarray, fold: np.ndarray) -> np.ndarray:
    raw = np.empty(len(inputs))
    for k, row in enumerate(coefficients):
        own = np.flatnonzero(fold == k)
        raw[own] = inputs.take(own).linear_score(row)
    return raw


def fit_intercepts(
    link: links.Link,
    targets: np.ndarray,
    weight: np.ndarray,
    fold: np.ndarray,
    n_folds: int,
    width: int,
) -> np.ndarray:
    coefficients = np.zeros((n_folds, width + 1))
    for k, target in enumerate(np.broadcast_to(targets, (n_folds, len(fold)))):
        coefficients[k, 0] = links.to_raw(link, np.average(target, weights=weight * (fold != k)))
    return coefficients


def fit_lasso(
    link: links.Link,
    inputs: Inputs,
    targets: np.ndarray,
    weight: np.ndarray,
    fold: np.ndarray,
    n_folds: int,
    eager: bool = False,
) -> np.ndarray:
    """A row of coefficients for each fold, fitted without that fold's rows. `targets` has one row, or one a fold.

    An `eager` fit keeps its strongest terms even where the held-out loss would drop them all.
    """
    best = fit_intercepts(link, targets, weight, fold, n_folds, inputs.n_terms)
    if link == "identity":
        return (
            _least_squares(inputs, targets, weight, fold, n_folds, eager)
            if inputs.n_terms
            else best
        )

    # Newton's method, halving any step that makes the held-out loss worse.
    y = targets[0]
    raw = best[fold, 0]
    loss = weight @ links.loss(link, y, raw)
    for _ in range(12 if inputs.n_terms else 0):
        mean = links.to_mean(link, raw)
        slope = np.maximum(links.slope(link, mean), 1e-6)
        working = np.atleast_2d(raw + (y - mean) / slope)
        trial = _least_squares(inputs, working, weight * slope, fold, n_folds, eager)
        trial_raw = held_out_score(inputs, trial, fold)
        for _ in range(4):
            gain = loss - weight @ links.loss(link, y, trial_raw)
            if gain > 0:
                best, raw, loss = trial, trial_raw, loss - gain
                break
            trial, trial_raw = (trial + best) / 2, (trial_raw + raw) / 2
        if gain < 2:
            break
    return best


def _least_squares(
    inputs: Inputs,
    targets: np.ndarray,
    weight: np.ndarray,
    fold: np.ndarray,
    n_folds: int,
    eager: bool,
) -> np.ndarray:
    width = inputs.n_terms + 1
    grams = np.zeros((n_folds, width, width))
    moments = np.zeros((n_folds, width, n_folds))
    for k in range(n_folds):
        held_out = np.flatnonzero(fold == k)
        for part in slices(len(held_out), 2048):
            rows = held_out[part]
            root = np.sqrt(weight[rows])
            block = inputs.take(rows).scaled_terms(root)
            grams[k] += block.T @ block
            moments[k] += (targets[:, rows] * root @ block).T

    paths, losses = [], np.zeros(len(_PENALTIES))
    for k in range(n_folds):
        path = _path(grams.sum(0) - grams[k], moments[:, :, k].sum(0) - moments[k, :, k])
        losses += np.sum(path * (grams[k] @ path), axis=0) - 2 * moments[k, :, k] @ path
        paths.append(path)
    first = 2 if eager else 0
    return np.array(paths)[:, :, first + losses[first:].argmin()]


def _path(gram: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """Coefficients (intercept first) by penalty."""
    means, level = gram[0, 1:] / gram[0, 0], moment[0] / gram[0, 0]
    covariance = gram[1:, 1:] / gram[0, 0] - np.outer(means, means)
    covariance[np.diag_indices_from(covariance)] += 1e-4
    signal = moment[1:] / gram[0, 0] - means * level
    slopes = np.zeros((len(means), len(_PENALTIES)))
    if (largest := np.abs(signal).max()) > 1e-12 * abs(level):
        _descend(covariance, signal, largest * _PENALTIES, slopes)
    return np.vstack([level - means @ slopes, slopes])


@kernel()
def _descend(
    covariance: np.ndarray, signal: np.ndarray, penalties: np.ndarray, slopes: np.ndarray
) -> None:
    """Coordinate descent (Friedman et al. 2010). Each penalty starts from the one before's slopes.

    Importing scikit-learn for this would take a tenth of a small study's time.
    """
    slope, unexplained = np.zeros(len(signal)), signal.copy()
    for at, penalty in enumerate(penalties):
        for _ in range(_MOST_SWEEPS):
            moved = size = 0.0
            for term, row in enumerate(covariance):
                pull = unexplained[term] + row[term] * slope[term]
                change = np.sign(pull) * max(abs(pull) - penalty, 0) / row[term] - slope[term]
                if change:
                    slope[term] += change
                    for other in range(len(row)):
                        unexplained[other] -= change * row[other]
                moved, size = max(moved, abs(change)), max(size, abs(slope[term]))
            if moved <= _TOLERANCE * size:
                break
        for term in range(len(slope)):
            slopes[term, at] = slope[term]

"""How one sampled column goes with another. Each takes codes, which count from 0."""

from __future__ import annotations

import numpy as np
from scipy.special import chdtrc


def _table(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    height, width = rows.max(initial=0) + 1, columns.max(initial=0) + 1
    return np.bincount(rows * width + columns, weights, height * width).reshape(height, width)


def determines(cause: np.ndarray, effect: np.ndarray) -> bool:
    """Whether rows that share `cause` always share `effect`."""
    example = np.zeros(cause.max(initial=0) + 1, effect.dtype)
    example[cause] = effect
    return bool((example[cause] == effect).all())


def keeps_arms_apart(groups: np.ndarray, arms: np.ndarray) -> bool:
    """Whether the rows of a group share an arm, bar a few, where chance would have mixed them."""
    table = _table(groups, arms)[1:]
    table = table[table.any(axis=1)]
    if not len(table):
        return False
    sizes, shares = table.sum(axis=1), table.sum(axis=0) / table.sum()
    mixing = np.sum(sizes - (table**2).sum(axis=1) / sizes)
    by_chance = (sizes.sum() - len(sizes)) * (1 - np.sum(shares**2))
    # Under a lopsided split, a few groups that all have the commonest arm prove nothing.
    return bool(by_chance >= 10 and mixing < 0.05 * by_chance)


def imbalance_p(bands: np.ndarray, arms: np.ndarray, weights: np.ndarray) -> float:
    """Pearson's test that the arms have one mix of bands, with variances scaled for weights."""
    counts = _table(bands, arms)
    present = counts.any(axis=0)
    if present.sum() < 2:
        return 1.0
    # Bands too rare for the test are pooled, and left out if they are still too rare.
    least = 5 * counts.sum() / counts.sum(axis=0)[present].min()
    is_rare = counts.sum(axis=1) < least

    def pooled(table: np.ndarray) -> np.ndarray:
        rest = [table[is_rare].sum(axis=0)] if counts[is_rare].sum() >= least else []
        return np.vstack([table[~is_rare], *rest])[:, present]

    totals, squares = (pooled(_table(bands, arms, weights**power)) for power in (1, 2))
    totals, squares = (table[:, totals.any(axis=0)] for table in (totals, squares))
    if min(totals.shape) < 2:
        return 1.0
    by_arm = totals.sum(axis=0)
    typical = np.maximum(squares / np.maximum(totals, 1e-300), squares.sum(axis=0) / by_arm)
    shares, precision = totals / by_arm, by_arm / typical
    common = np.average(shares, axis=1, weights=precision, keepdims=True)
    statistic = np.sum(precision * (shares - common) ** 2 / common)
    return float(chdtrc((totals.shape[0] - 1) * (totals.shape[1] - 1), statistic))


def exists_only_with(codes: np.ndarray, happened: np.ndarray) -> bool:
    """Whether a column has one value until an event happens, and others once it has."""
    without, after = codes[~happened], codes[happened]
    if min(len(without), len(after)) < 10:
        return False
    return bool((without == without[0]).all() and np.mean(after != without[0]) > 0.5)


def explained_share(bands: np.ndarray, values: np.ndarray) -> float:
    """The share of the variance of `values` that bands explain, beyond what any bands would."""
    counts = np.bincount(bands)
    spare = len(values) - np.count_nonzero(counts)
    if spare < 20 or not values.var():
        return 0.0
    means = np.bincount(bands, values) / np.maximum(counts, 1)
    return float(1 - np.sum((values - means[bands]) ** 2) / spare / values.var())

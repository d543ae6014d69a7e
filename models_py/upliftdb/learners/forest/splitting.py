"""The best split of a node, from its histogram.

With one arm, a split parts high outcomes from low ones. With several, it parts high uplift from low.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from upliftdb.learners.forest.binning import BINS, MISSING
from upliftdb.learners.forest.histograms import COUNT, TOTAL, WEIGHT, Data
from upliftdb.learners.kernels import kernel

CRITERIA = ("causal", "euclidean", "kl", "chi_squared")
CAUSAL, EUCLIDEAN, KL = 0, 1, 2
PRIOR_ROWS = 10.0
LEAST_ROWS_AN_ARM = 2
# What is worked out for every cut of a feature at once, in loops that compile to vector code.
_GAIN, _ROWS_LEFT, _CONTROL_LEFT, _CONTROL_RIGHT, _VARIANCE = range(5)


class Rule(NamedTuple):
    criterion: int
    least_rows: int
    # A child's mean is shrunk as if it also held this weight at its parent's mean.
    prior: float
    # The variance of the outcome of a row of weight 1.
    noise: float


@kernel(error_model="numpy")
def best_splits(
    histogram: np.ndarray, data: Data, is_tried: np.ndarray, rule: Rule
) -> tuple[np.ndarray, np.ndarray]:
    """For each feature of the histogram that is tried, the best gain and the bins that go left."""
    gains, left_bins = np.full(len(is_tried), -np.inf), np.zeros(len(is_tried), np.uint64)
    is_category, filled = data.is_category, is_tried.argmax()
    units, node = (1.0, data.weight_unit, data.total_unit), np.zeros((data.n_arms, 3))
    for arm in range(data.n_arms):
        for stat in range(3):
            for at in range(BINS):
                node[arm, stat] += histogram[arm, filled, at, stat] * units[stat]
    rows = node[:, COUNT].sum()
    order, left, work = (
        np.empty(BINS, np.uint8),
        np.empty((data.n_arms, 3, BINS)),
        np.empty((5, BINS)),
    )
    for feature in range(len(is_tried)):
        if not is_tried[feature]:
            continue
        has_gaps = False
        for arm in range(data.n_arms):
            has_gaps |= histogram[arm, feature, MISSING, COUNT] > 0
        # Levels are tried in the order of each treated arm's uplift. Gaps are tried on either side.
        for attempt in range(max(data.n_arms - 1, 1) if is_category[feature] else 1 + has_gaps):
            if is_category[feature]:
                treated = min(attempt + 1, data.n_arms - 1)
                count = _level_order(histogram[:, feature], node, units, treated, order)
            else:
                count = BINS - 1 + attempt
                for at in range(count):
                    order[at] = at + 1 - attempt
            for arm in range(data.n_arms):
                counted = weight = total = 0
                for at in range(count):
                    counted += histogram[arm, feature, order[at], COUNT]
                    weight += histogram[arm, feature, order[at], WEIGHT]
                    total += histogram[arm, feature, order[at], TOTAL]
                    left[arm, COUNT, at] = counted
                    left[arm, WEIGHT, at] = weight * data.weight_unit
                    left[arm, TOTAL, at] = total * data.total_unit
            gain, last, rows_left = _best_cut(left, count, node, rows, rule, work)
            if is_category[feature] and rule.criterion == CAUSAL:
                # The best set of pure-noise levels gains about 2 / pi for each level.
                gain -= rule.noise * 2 / np.pi * max(count - 5, 0)
            if gain > gains[feature]:
                # A gap or a new level that turns up later follows the majority.
                bins = np.uint64(not has_gaps and 2 * rows_left > rows)
                for at in range(last + 1):
                    bins |= np.uint64(1) << np.uint64(order[at])
                gains[feature], left_bins[feature] = gain, bins
    return gains, left_bins


@kernel(error_model="numpy")
def _best_cut(
    left: np.ndarray, count: int, node: np.ndarray, rows: float, rule: Rule, work: np.ndarray
) -> tuple[float, int, float]:
    """`left` has the sums up to each cut. Gives the best gain, its cut, and the rows that go left.

    For `causal`, the gain is the squared z of the difference in uplift, on outcomes of variance 1.
    """
    work[:] = 0
    for arm in range(len(node)):
        in_arm = node[arm, COUNT]
        for at in range(count):
            own = left[arm, COUNT, at]
            work[_ROWS_LEFT, at] += own
            work[_GAIN, at] -= np.inf if min(own, in_arm - own) < LEAST_ROWS_AN_ARM else 0.0
    for arm in range(len(node)):
        whole = node[arm, WEIGHT], node[arm, TOTAL], rule.prior
        if arm == 0 and len(node) > 1:
            for at in range(count):
                sides = _sides(left[arm, WEIGHT, at], left[arm, TOTAL, at], *whole)
                work[_CONTROL_LEFT, at], work[_CONTROL_RIGHT, at], work[_VARIANCE, at] = sides
        elif rule.criterion == CAUSAL:
            for at in range(count):
                low, high, variance = _sides(left[arm, WEIGHT, at], left[arm, TOTAL, at], *whole)
                difference = low - work[_CONTROL_LEFT, at] - high + work[_CONTROL_RIGHT, at]
                work[_GAIN, at] += difference**2 / (variance + work[_VARIANCE, at])
        else:
            control = node[0, TOTAL] / node[0, WEIGHT]
            before = _divergence(rule.criterion, node[arm, TOTAL] / node[arm, WEIGHT], control)
            for at in range(count):
                low, high, _ = _sides(left[arm, WEIGHT, at], left[arm, TOTAL, at], *whole)
                share = work[_ROWS_LEFT, at] / rows
                after = share * _divergence(rule.criterion, low, work[_CONTROL_LEFT, at])
                after += (1 - share) * _divergence(rule.criterion, high, work[_CONTROL_RIGHT, at])
                work[_GAIN, at] += after - before
    best, last = -np.inf, 0
    for at in range(count):
        smaller = min(work[_ROWS_LEFT, at], rows - work[_ROWS_LEFT, at])
        if work[_GAIN, at] > best and smaller >= rule.least_rows:
            best, last = work[_GAIN, at], at
    return best, last, work[_ROWS_LEFT, last]


@kernel(error_model="numpy")
def _sides(
    weight_left: float, total_left: float, weight: float, total: float, prior: float
) -> tuple[float, float, float]:
    """One arm's shrunken mean on each side of a cut, and the variance of their difference."""
    left, right, added = weight_left + prior, weight - weight_left + prior, prior * (total / weight)
    by_both = 1 / (left * right)
    return (
        (total_left + added) * right * by_both,
        (total - total_left + added) * left * by_both,
        (left + right) * by_both,
    )


@kernel(error_model="numpy")
def _divergence(criterion: int, p: float, q: float) -> float:
    if criterion == EUCLIDEAN:
        return 2 * (p - q) ** 2
    p, q = min(max(p, 1e-6), 1 - 1e-6), min(max(q, 1e-6), 1 - 1e-6)
    if criterion == KL:
        return p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))
    return (p - q) ** 2 / (q * (1 - q))


@kernel(error_model="numpy")
def _level_order(
    histogram: np.ndarray,
    node: np.ndarray,
    units: tuple[float, float, float],
    treated: int,
    order: np.ndarray,
) -> int:
    """Sort the levels that occur by their shrunken uplift, and return how many there are."""
    uplifts, used = np.empty(BINS), 0
    for at in range(BINS):
        rows, uplift = 0, 0.0
        for arm in range(len(node)):
            rows += histogram[arm, at, COUNT]
        if not rows:
            continue
        for arm in range(len(node)):
            if sign := (1 if arm == treated else -1 if arm == 0 else 0):
                weight = histogram[arm, at, WEIGHT] * units[WEIGHT]
                mean = node[arm, TOTAL] / node[arm, WEIGHT]
                excess = histogram[arm, at, TOTAL] * units[TOTAL] - mean * weight
                uplift += sign * excess / (weight + PRIOR_ROWS)
        place = used
        while place > 0 and uplifts[place - 1] > uplift:
            uplifts[place], order[place] = uplifts[place - 1], order[place - 1]
            place -= 1
        uplifts[place], order[place] = uplift, at
        used += 1
    return used

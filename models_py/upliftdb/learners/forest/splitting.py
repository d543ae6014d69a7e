"""The best split of a node, from its histogram of (count, weight, weighted outcome) by arm."""

from __future__ import annotations

import numpy as np

from upliftdb.learners.forest.binning import BINS, MISSING
from upliftdb.learners.kernels import kernel

CRITERIA = ("causal", "euclidean", "kl", "chi_squared")
CAUSAL, EUCLIDEAN, KL = 0, 1, 2
COUNT, WEIGHT, TOTAL = 0, 1, 2
# A child's mean is shrunk as if it also held this many rows at its parent's mean.
PRIOR_ROWS = 10.0
LEAST_ROWS_AN_ARM = 2


@kernel(inline="always")
def _divergence(criterion: int, p: float, q: float) -> float:
    if criterion == EUCLIDEAN:
        return 2 * (p - q) ** 2
    p, q = min(max(p, 1e-6), 1 - 1e-6), min(max(q, 1e-6), 1 - 1e-6)
    if criterion == KL:
        return p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))
    return (p - q) ** 2 / (q * (1 - q))


@kernel(inline="always", error_model="numpy")
def _gain(criterion: int, left: np.ndarray, node: np.ndarray, share: float) -> float:
    """For `causal`, the squared z of the difference in uplift, on outcomes of variance 1."""
    gain = control_left = control_right = control = control_variance = 0.0
    for arm in range(len(node)):
        if min(left[arm, COUNT], node[arm, COUNT] - left[arm, COUNT]) < LEAST_ROWS_AN_ARM:
            return -np.inf
        mean = node[arm, TOTAL] / node[arm, WEIGHT]
        weight_left = left[arm, WEIGHT] + PRIOR_ROWS
        weight_right = node[arm, WEIGHT] - left[arm, WEIGHT] + PRIOR_ROWS
        mean_left = (left[arm, TOTAL] + PRIOR_ROWS * mean) / weight_left
        mean_right = (node[arm, TOTAL] - left[arm, TOTAL] + PRIOR_ROWS * mean) / weight_right
        variance = 1 / weight_left + 1 / weight_right
        if arm == 0:
            control_left, control_right, control = mean_left, mean_right, mean
            control_variance = variance
        elif criterion == CAUSAL:
            difference = mean_left - control_left - mean_right + control_right
            gain += difference**2 / (variance + control_variance)
        else:
            gain += share * _divergence(criterion, mean_left, control_left)
            gain += (1 - share) * _divergence(criterion, mean_right, control_right)
            gain -= _divergence(criterion, mean, control)
    return gain


@kernel(error_model="numpy")
def _scan(
    histogram: np.ndarray, order: np.ndarray, node: np.ndarray, criterion: int, least_rows: int
) -> tuple[float, np.uint64]:
    """Move bins to the left in `order`, and return the best gain and its set of bins."""
    left = np.zeros(node.shape)
    rows, rows_left = node[:, COUNT].sum(), 0.0
    best, best_bins, bins = -np.inf, np.uint64(0), np.uint64(0)
    for at in order:
        bins |= np.uint64(1) << np.uint64(at)
        before = rows_left
        for arm in range(len(node)):
            rows_left += histogram[at, arm, COUNT]
            for stat in range(3):
                left[arm, stat] += histogram[at, arm, stat]
        if rows - rows_left < least_rows:
            break
        if rows_left > before and rows_left >= least_rows:
            gain = _gain(criterion, left, node, rows_left / rows)
            if gain > best:
                best, best_bins = gain, bins
    return best, best_bins


@kernel(error_model="numpy")
def _level_order(histogram: np.ndarray, node: np.ndarray, arm: int, order: np.ndarray) -> int:
    """Sort the levels that occur by their shrunken uplift, and return how many there are."""
    uplifts, used = np.empty(BINS), 0
    for at in range(BINS):
        if histogram[at, :, COUNT].sum() == 0:
            continue
        uplift = 0.0
        for side, sign in ((arm, 1.0), (np.int64(0), -1.0)):
            mean = node[side, TOTAL] / node[side, WEIGHT]
            excess = histogram[at, side, TOTAL] - mean * histogram[at, side, WEIGHT]
            uplift += sign * excess / (histogram[at, side, WEIGHT] + PRIOR_ROWS)
        place = used
        while place > 0 and uplifts[place - 1] > uplift:
            uplifts[place], order[place] = uplifts[place - 1], order[place - 1]
            place -= 1
        uplifts[place], order[place] = uplift, at
        used += 1
    return used


@kernel(error_model="numpy")
def best_split(
    histogram: np.ndarray, is_category: bool, node: np.ndarray, criterion: int, least_rows: int
) -> tuple[float, np.uint64]:
    """The best gain on one feature, and the bins that go left."""
    order = np.arange(BINS)
    has_gaps = histogram[MISSING, :, COUNT].sum() > 0
    if is_category:
        best, bins, levels = -np.inf, np.uint64(0), 0
        for arm in range(1, len(node)):
            levels = _level_order(histogram, node, arm, order)
            gain, found = _scan(histogram, order[:levels], node, criterion, least_rows)
            if gain > best:
                best, bins = gain, found
        if criterion == CAUSAL:
            # The best set of pure-noise levels gains about 2 / pi for each level.
            best -= 2 / np.pi * max(levels - 5, 0)
    else:
        best, bins = _scan(histogram, order[1:], node, criterion, least_rows)
        if has_gaps:
            gain, found = _scan(histogram, order, node, criterion, least_rows)
            if gain > best:
                best, bins = gain, found
    if not has_gaps:
        # A gap or a new level that turns up later follows the majority.
        rows_left = 0.0
        for at in range(BINS):
            if (bins >> np.uint64(at)) & np.uint64(1):
                rows_left += histogram[at, :, COUNT].sum()
        if 2 * rows_left > node[:, COUNT].sum():
            bins |= np.uint64(1)
    return best, bins

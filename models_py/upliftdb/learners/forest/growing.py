"""Grow one tree, depth first. A child's histogram is its parent's less its smaller sibling's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from upliftdb.learners.forest.binning import BINS
from upliftdb.learners.forest.splitting import COUNT, PRIOR_ROWS, TOTAL, WEIGHT, best_split
from upliftdb.learners.kernels import kernel

EVERY_BIN = np.uint64(2**64 - 1)


class Data(NamedTuple):
    binned: np.ndarray
    is_category: np.ndarray
    arm: np.ndarray
    weight: np.ndarray
    weighted_outcome: np.ndarray
    n_arms: int


class Limits(NamedTuple):
    criterion: int
    depth: int
    least_rows: int
    features: int
    least_gain: float


class Tree(NamedTuple):
    """By node. The right child follows the left; a leaf is its own left child for every bin."""

    feature: np.ndarray
    left_bins: np.ndarray
    left: np.ndarray
    uplift: np.ndarray


@kernel(inline="always")
def draw(key: int, seed: int) -> float:
    """Uniform on [0, 1), and fixed by its arguments (the SplitMix64 finaliser)."""
    z = np.uint64(key) + np.uint64(seed + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(11)) / 2.0**53


@kernel()
def rows_drawn(key: np.ndarray, seed: int, low: float, high: float) -> np.ndarray:
    rows, count = np.empty(len(key) + 1, np.uint32), 0
    for row in range(len(key)):
        value = draw(key[row], seed)
        rows[count] = row
        count += (value >= low) & (value < high)
    return rows[:count]


@kernel()
def _fill(histogram: np.ndarray, data: Data, rows: np.ndarray) -> None:
    cells = histogram.reshape(-1)
    cells[:] = 0
    binned, per_bin = data.binned, np.uint64(3 * data.n_arms)
    for row in rows:
        weight, total = data.weight[row], data.weighted_outcome[row]
        first = np.uint64(3 * data.arm[row])
        for feature in range(np.uint64(binned.shape[1])):
            cell = first + per_bin * (np.uint64(BINS) * np.uint64(feature) + binned[row, feature])
            cells[cell] += 1
            cells[cell + np.uint64(WEIGHT)] += weight
            cells[cell + np.uint64(TOTAL)] += total


@kernel()
def _partition(column: np.ndarray, bins: np.uint64, rows: np.ndarray, spare: np.ndarray) -> int:
    """Move the rows that go left to the front, keeping their order, and count them."""
    left = right = np.uint64(0)
    for row in rows:
        goes_left = (bins >> np.uint64(column[row])) & np.uint64(1)
        rows[left] = spare[right] = row
        left += goes_left
        right += np.uint64(1) - goes_left
    for at in range(right):
        rows[left + np.uint64(at)] = spare[at]
    return len(rows[:left])


@kernel()
def _choose(
    histogram: np.ndarray, data: Data, limits: Limits, seed: int, node: int
) -> tuple[int, np.uint64]:
    totals = np.zeros((data.n_arms, 3))
    for at in range(BINS):
        for arm in range(data.n_arms):
            for stat in range(3):
                totals[arm, stat] += histogram[0, at, arm, stat]
    best, best_feature, best_bins = limits.least_gain, -1, EVERY_BIN
    wanted, width = limits.features, len(histogram)
    for feature in range(width):
        if draw(node * width + feature, seed + 2**40) * (width - feature) < wanted:
            wanted -= 1
            gain, bins = best_split(
                histogram[feature],
                data.is_category[feature],
                totals,
                limits.criterion,
                limits.least_rows,
            )
            if gain > best:
                best, best_feature, best_bins = gain, feature, bins
    return best_feature, best_bins


@kernel()
def grow(data: Data, rows: np.ndarray, limits: Limits, seed: int, tree: Tree) -> int:
    """Choose the splits of `tree` on `rows`, which it reorders, and return its node count."""
    histograms = np.empty((limits.depth + 1, data.binned.shape[1], BINS, data.n_arms, 3))
    spare = np.empty(len(rows) + 1, np.uint32)
    _fill(histograms[0], data, rows)
    # A waiting node's histogram is at its own position in this stack.
    waiting, nodes = [(0, 0, 0, len(rows))], 1
    while waiting:
        node, depth, start, end = waiting.pop()
        slot = len(waiting)
        tree.feature[node], tree.left_bins[node], tree.left[node] = 0, EVERY_BIN, node
        if depth == limits.depth or end - start < 2 * limits.least_rows:
            continue
        feature, bins = _choose(histograms[slot], data, limits, seed, node)
        if feature < 0:
            continue
        tree.feature[node], tree.left_bins[node], tree.left[node] = feature, bins, nodes
        middle = start + _partition(data.binned[:, feature], bins, rows[start:end], spare)
        small, large = (nodes, depth + 1, start, middle), (nodes + 1, depth + 1, middle, end)
        if middle - start > end - middle:
            small, large = large, small
        if depth + 1 < limits.depth:
            _fill(histograms[slot + 1], data, rows[small[2] : small[3]])
            parent, child = histograms[slot].reshape(-1), histograms[slot + 1].reshape(-1)
            for cell in range(len(parent)):
                parent[cell] -= child[cell]
        waiting.append(large)
        waiting.append(small)
        nodes += 2
    return nodes


@kernel()
def descend(binned: np.ndarray, rows: np.ndarray, tree: Tree, depth: int, out: np.ndarray) -> None:
    """Each row's leaf. Rows move a level at a time, so that no step waits for the one before."""
    feature, left_bins, left = tree.feature, tree.left_bins, tree.left
    out[: len(rows)] = 0
    for _ in range(depth):
        for at in range(len(rows)):
            node = out[at]
            goes_left = (left_bins[node] >> binned[rows[at], feature[node]]) & np.uint64(1)
            out[at] = left[node] + np.uint32(1) - np.uint32(goes_left)


@kernel(error_model="numpy")
def estimate(data: Data, rows: np.ndarray, tree: Tree, nodes: int, depth: int) -> None:
    """Set each node's uplift from `rows`, shrunk toward its parent's."""
    sums, leaves = np.zeros((nodes, data.n_arms, 3)), np.empty(1024, np.uint32)
    for start in range(0, len(rows), len(leaves)):
        block = rows[start : start + len(leaves)]
        descend(data.binned, block, tree, depth, leaves)
        for at, row in enumerate(block):
            sums[leaves[at], data.arm[row], COUNT] += 1
            sums[leaves[at], data.arm[row], WEIGHT] += data.weight[row]
            sums[leaves[at], data.arm[row], TOTAL] += data.weighted_outcome[row]
    parent = np.zeros(nodes, np.int64)
    for node in range(nodes - 1, -1, -1):
        left = np.int64(tree.left[node])
        if left != node:
            parent[left] = parent[left + 1] = node
            for arm in range(data.n_arms):
                for stat in range(3):
                    sums[node, arm, stat] = sums[left, arm, stat] + sums[left + 1, arm, stat]
    for node in range(nodes):
        control = sums[node, 0]
        for arm in range(1, data.n_arms):
            treated = sums[node, arm]
            uplift = tree.uplift[parent[node], arm - 1] if node else 0.0
            if treated[COUNT] > 0 and control[COUNT] > 0:
                own = treated[TOTAL] / treated[WEIGHT] - control[TOTAL] / control[WEIGHT]
                information = 1 / (1 / treated[WEIGHT] + 1 / control[WEIGHT])
                trust = information / (information + PRIOR_ROWS / 10) if node else 1.0
                uplift += trust * (own - uplift)
            tree.uplift[node, arm - 1] = uplift

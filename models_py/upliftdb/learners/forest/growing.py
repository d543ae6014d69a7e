"""Grow one tree. A child's histogram is its parent's less its smaller sibling's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from upliftdb.learners.forest.binning import BINS
from upliftdb.learners.forest.histograms import (
    CELL,
    COUNT,
    FEATURES_A_WORD,
    TOTAL,
    WEIGHT,
    Data,
    bin_in,
    fill,
)
from upliftdb.learners.forest.splitting import PRIOR_ROWS, Rule, best_splits
from upliftdb.learners.kernels import kernel

EVERY_BIN = np.uint64(2**64 - 1)
START, END, DEPTH = 0, 1, 2


class Limits(NamedTuple):
    rule: Rule
    depth: int
    # With a limit on leaves, the best split is made first. With 0, every split is made.
    leaves: int
    # How many features each node draws.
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
def some_of(is_open: np.ndarray, wanted: int, number: int, seed: int) -> np.ndarray:
    """Whether each open choice is among the `wanted` of one numbered draw."""
    is_drawn, left = is_open.copy(), is_open.sum()
    for at in range(len(is_open)):
        if is_open[at]:
            is_drawn[at] = draw(number * len(is_open) + at, seed + 2**40) * left < wanted
            wanted, left = wanted - is_drawn[at], left - 1
    return is_drawn


@kernel()
def _partition(
    data: Data, feature: int, bins: np.uint64, rows: np.ndarray, spare: np.ndarray
) -> int:
    """Move the rows that go left to the front, keeping their order, and count them."""
    words, byte = data.words[feature // FEATURES_A_WORD], feature % FEATURES_A_WORD
    left = right = np.uint64(0)
    for row in rows:
        goes_left = (bins >> np.uint64(bin_in(words[row], byte))) & np.uint64(1)
        rows[left] = spare[right] = row
        left += goes_left
        right += np.uint64(1) - goes_left
    for at in range(right):
        rows[left + np.uint64(at)] = spare[at]
    return len(rows[:left])


@kernel()
def grow(
    data: Data, rows: np.ndarray, is_wanted: np.ndarray, limits: Limits, seed: int, tree: Tree
) -> tuple[np.ndarray, np.ndarray]:
    """Choose the splits of `tree` among the wanted features, on `rows`, which it reorders.

    Gives, by node: where its rows start and end, and its depth; and the gain of its split.
    """
    slots = limits.leaves or limits.depth + 1
    histograms = np.empty((slots, data.n_arms, len(is_wanted), BINS, CELL), np.int32)
    spans, gains = np.zeros((len(tree.left), 3), np.int64), np.zeros(len(tree.left))
    spare = np.empty(len(rows) + 1, np.uint32)
    fill(histograms[0], data, rows, is_wanted)
    spans[0, END], nodes = len(rows), 1
    # New nodes, and those whose split is chosen, each with the slot of its histogram.
    new, free = [(0, 0)], list(range(1, slots))
    waiting = [(0.0, 0, 0, 0, EVERY_BIN)][:0]
    while True:
        for node, slot in new:
            tree.feature[node], tree.left_bins[node], tree.left[node] = 0, EVERY_BIN, node
            if _may_split(spans[node], nodes, limits):
                is_tried = some_of(is_wanted, limits.features, node, seed)
                found, sets = best_splits(histograms[slot], data, is_tried, limits.rule)
                best = int(found.argmax())
                if found[best] > limits.least_gain:
                    waiting.append((found[best], node, slot, best, sets[best]))
                    continue
            free.append(slot)
        if not waiting or nodes + 1 == 2 * limits.leaves:
            break
        chosen = len(waiting) - 1
        for other in range(chosen if limits.leaves else 0):
            chosen = other if waiting[other][0] > waiting[chosen][0] else chosen
        gain, node, slot, feature, bins = waiting.pop(chosen)
        tree.feature[node], tree.left_bins[node], tree.left[node] = feature, bins, nodes
        start, end, depth = spans[node, START], spans[node, END], spans[node, DEPTH]
        middle = start + _partition(data, feature, bins, rows[start:end], spare)
        for child, first, last in ((nodes, start, middle), (nodes + 1, middle, end)):
            spans[child, START], spans[child, END], spans[child, DEPTH] = first, last, depth + 1
        small, large = (nodes + 1, nodes) if middle - start > end - middle else (nodes, nodes + 1)
        gains[node], nodes, other = gain, nodes + 2, free.pop()
        if _may_split(spans[large], nodes, limits):
            fill(histograms[other], data, rows[spans[small, START] : spans[small, END]], is_wanted)
            whole, part = histograms[slot].reshape(-1), histograms[other].reshape(-1)
            for cell in range(len(whole)):
                whole[cell] -= part[cell]
        new = [(large, slot), (small, other)]
    return spans[:nodes], gains[:nodes]


@kernel()
def _may_split(span: np.ndarray, nodes: int, limits: Limits) -> bool:
    is_large = span[END] - span[START] >= 2 * limits.rule.least_rows
    return is_large and span[DEPTH] < limits.depth and nodes + 1 != 2 * limits.leaves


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
def estimate(
    data: Data,
    binned: np.ndarray,
    exact: np.ndarray,
    rows: np.ndarray,
    tree: Tree,
    nodes: int,
    depth: int,
) -> None:
    """Set each node's uplift from `rows`, shrunk toward its parent's.

    `exact` has every row's weight, then every row's weighted outcome.
    """
    sums, leaves = np.zeros((nodes, data.n_arms, 3)), np.empty(1024, np.uint32)
    for start in range(0, len(rows), len(leaves)):
        block = rows[start : start + len(leaves)]
        descend(binned, block, tree, depth, leaves)
        for at, row in enumerate(block):
            sums[leaves[at], data.arm[row], COUNT] += 1
            sums[leaves[at], data.arm[row], WEIGHT] += exact[0, row]
            sums[leaves[at], data.arm[row], TOTAL] += exact[1, row]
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

"""Predictions from small trees, several times as fast as LightGBM's own."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from upliftdb.learners.kernels import kernel
from upliftdb.learners.parallel import in_threads, slices

LEAF = -1
_ROWS_A_BLOCK = 1024
ROWS_A_TASK = 8192


class Nodes(NamedTuple):
    """Trees of at most 128 leaves."""

    # By test. A number passes if it is at most the limit. A category's limit is NaN, and `failing` has
    # a column for each of its codes, then one for any higher code, and one for a gap.
    feature: np.ndarray
    limit: np.ndarray
    failing: np.ndarray
    passes_gaps: np.ndarray
    # By tree and node, parents first: its test or LEAF; the child that passes it, which the other
    # child follows; and its value.
    test: np.ndarray
    child: np.ndarray
    value: np.ndarray

    @classmethod
    def read(cls, text: str) -> Nodes:
        """From a LightGBM model's text. Its split j puts its children at 2j + 1 and 2j + 2."""

        def lines(name: str) -> list[str]:
            return re.findall(f"\n{name}=(.*)", text)

        def numbers(name: str, kind: type = np.int64) -> np.ndarray:
            return np.array(" ".join(lines(name)).split(), kind)

        leaves, limit = numbers("num_leaves"), numbers("threshold", np.float64)
        first_leaf = leaves.cumsum() - leaves
        first_split = first_leaf - np.arange(len(leaves))
        tree = np.repeat(np.arange(len(leaves)), leaves - 1)
        left = 2 * (np.arange(len(tree)) - first_split[tree]) + 1
        shape, leaf_values = (len(leaves), 2 * leaves.max() - 1), numbers("leaf_value", np.float64)
        test, child, value = (
            np.full(shape, LEAF, np.int32),
            np.zeros(shape, np.uint8),
            np.zeros(shape),
        )
        value[:, 0], place = leaf_values[first_leaf], np.zeros(len(tree), np.int64)
        for side, at in (("left", left), ("right", left + 1)):
            # A child is the number of a split, or else the complement of a leaf's.
            is_leaf = (to := numbers(f"{side}_child")) < 0
            place[(first_split[tree] + to)[~is_leaf]] = at[~is_leaf]
            value[tree[is_leaf], at[is_leaf]] = leaf_values[(first_leaf[tree] + ~to)[is_leaf]]
        test[tree, place], child[tree, place] = np.arange(len(tree)), left

        # A split's bits say: it is on a category (1); gaps go left (2); training had gaps (8).
        bits = numbers("decision_type")
        is_category, passes_gaps = bits & 1 > 0, np.where(bits & 8, bits & 2 > 0, limit >= 0)
        sets = [
            words
            for ends, line in zip(lines("cat_boundaries"), lines("cat_threshold"), strict=True)
            for words in np.split(np.array(line.split(), "<u4"), [*map(int, ends.split())][1:-1])
        ]
        failing = np.ones((len(tree), 32 * max(map(len, sets), default=0) + 2), np.uint8)
        for split, words in zip(np.flatnonzero(is_category), sets, strict=True):
            failing[split, : 32 * len(words)] ^= np.unpackbits(
                words.view(np.uint8), bitorder="little"
            )
        limit[is_category] = np.nan
        return cls(numbers("split_feature"), limit, failing, passes_gaps, test, child, value)

    def predict(self, x: np.ndarray) -> np.ndarray:
        sums, no_shares = np.empty(len(x)), np.zeros((0, 0), np.float32)

        def fill(rows: slice) -> None:
            sums[rows] = walk(np.ascontiguousarray(x[rows].T, np.float64), *self, no_shares)

        in_threads(fill, slices(len(x), ROWS_A_TASK))
        return sums


@kernel()
def walk(
    v: np.ndarray,
    feature: np.ndarray,
    limit: np.ndarray,
    failing: np.ndarray,
    passes_gaps: np.ndarray,
    test: np.ndarray,
    child: np.ndarray,
    value: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """The sum of each row's leaves. Each step down a tree is credited to its feature in `shares`.

    Rows move through a node together, a byte each and with no branch, which compiles to vector code.
    """
    sums = np.zeros(v.shape[1])
    fails = np.empty((len(feature), _ROWS_A_BLOCK), np.uint8)
    at, code = np.empty(_ROWS_A_BLOCK, np.uint8), np.empty(_ROWS_A_BLOCK, np.uint16)
    order = np.argsort(feature)
    for start in range(0, v.shape[1], _ROWS_A_BLOCK):
        n = min(_ROWS_A_BLOCK, v.shape[1] - start)
        coded = -1
        for t in order:
            x, failed, top = v[feature[t], start : start + n], fails[t], limit[t]
            if np.isnan(top):
                if coded != feature[t]:
                    coded, gap = feature[t], failing.shape[1] - 1
                    for i in range(n):
                        code[i] = min(int(x[i]), gap - 1) if x[i] >= 0 else gap
                by_code = failing[t]
                for i in range(n):
                    failed[i] = by_code[code[i]]
            elif passes_gaps[t]:
                for i in range(n):
                    failed[i] = x[i] > top
            else:
                for i in range(n):
                    failed[i] = not x[i] <= top
        total = sums[start : start + n]
        for tree in range(len(test)):
            at[:] = 0
            for node in range(test.shape[1]):
                asked, first, here = test[tree, node], child[tree, node], np.uint8(node)
                if asked == LEAF:
                    continue
                failed = fails[asked]
                if len(shares):
                    share = shares[feature[asked], start : start + n]
                    if_passed = np.float32(value[tree, first] - value[tree, node])
                    extra = np.float32(value[tree, int(first) + 1] - value[tree, first])
                    for i in range(n):
                        step = if_passed + extra * np.float32(failed[i])
                        share[i] += step * np.float32(np.uint8(at[i] == here))
                jump = np.uint8(first - here)
                for i in range(n):
                    at[i] = np.uint8(at[i] + ((jump + failed[i]) & np.uint8(255 * (at[i] == here))))
            leaves = value[tree]
            for i in range(n):
                total[i] += leaves[at[i]]
    return sums

"""Predictions from many small trees."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from upliftdb.learners.kernels import kernel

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
    # The tests, sorted by feature.
    order: np.ndarray
    # By tree and node, parents first: its test or LEAF; the child that passes it, which the other
    # child follows; and its value.
    test: np.ndarray
    child: np.ndarray
    value: np.ndarray


@kernel()
def walk(
    v: np.ndarray,
    feature: np.ndarray,
    limit: np.ndarray,
    failing: np.ndarray,
    passes_gaps: np.ndarray,
    order: np.ndarray,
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

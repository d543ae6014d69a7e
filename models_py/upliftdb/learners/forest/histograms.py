"""The count, weight and weighted outcome of some rows, by arm, feature and bin.

Sums are whole numbers of a small unit. So they are exact in any order, and one instruction adds all three.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from upliftdb.learners.forest.binning import BINS
from upliftdb.learners.kernels import kernel

COUNT, WEIGHT, TOTAL = 0, 1, 2
# A processor adds four numbers at once, so a cell has one that is not used.
CELL = 4
FEATURES_A_WORD = 8
_ROWS_A_PASS = 4096


class Data(NamedTuple):
    # From `packed`.
    words: np.ndarray
    is_category: np.ndarray
    arm: np.ndarray
    n_arms: int
    weight: np.ndarray
    weight_unit: float
    total: np.ndarray
    total_unit: float


@kernel()
def packed(binned: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """By word and row. One read of a word gives eight features' bins, the first in its lowest byte."""
    words = np.zeros((-(-binned.shape[1] // FEATURES_A_WORD), len(rows)), np.uint64)
    for at, row in enumerate(rows):
        for word in range(len(words)):
            first, bins = word * FEATURES_A_WORD, np.uint64(0)
            for byte in range(min(FEATURES_A_WORD, binned.shape[1] - first)):
                bins |= np.uint64(binned[row, np.uint64(first + byte)]) << np.uint64(8 * byte)
            words[word, at] = bins
    return words


@kernel()
def bin_in(word: np.uint64, byte: int) -> np.int64:
    return np.int64(word >> np.uint64(8 * byte)) & 255


@kernel()
def data_of(
    words: np.ndarray,
    is_category: np.ndarray,
    arm: np.ndarray,
    n_arms: int,
    weight: np.ndarray,
    total: np.ndarray,
) -> Data:
    """`total` is each row's weight times its outcome."""
    (weights, weight_unit), (totals, total_unit) = _in_units(weight), _in_units(total)
    return Data(words, is_category, arm, n_arms, weights, weight_unit, totals, total_unit)


@kernel(fastmath=True)
def _in_units(values: np.ndarray) -> tuple[np.ndarray, float]:
    """The values as whole numbers, none of whose sums overflows, and their unit."""
    size = 1e-30
    for at in range(len(values)):
        size += abs(values[at])
    whole, per_unit = np.empty(len(values), np.int32), np.float32(2**30 / max(size, 1e-20))
    for at in range(len(values)):
        whole[at] = np.int32(np.rint(values[at] * per_unit))
    return whole, 1 / float(per_unit)


@kernel()
def fill(histogram: np.ndarray, data: Data, rows: np.ndarray, is_wanted: np.ndarray) -> None:
    """`histogram` is by arm, feature, bin and statistic. Features that are not wanted may stay empty."""
    cells, width = histogram.reshape(-1), len(is_wanted)
    cells[:] = 0
    sums, words = np.empty((_ROWS_A_PASS, 3), np.int32), np.empty(_ROWS_A_PASS, np.uint64)
    for start in range(0, len(rows), _ROWS_A_PASS):
        # Scattered rows are fetched in loops of their own, in which one read need not wait for another.
        block = rows[start : start + _ROWS_A_PASS]
        for at, row in enumerate(block):
            sums[at, 0], sums[at, 1], sums[at, 2] = data.arm[row], data.weight[row], data.total[row]
        for first in range(0, width, FEATURES_A_WORD):
            column, count = data.words[first // FEATURES_A_WORD], width - first
            if not is_wanted[first : first + FEATURES_A_WORD].any():
                continue
            for at, row in enumerate(block):
                words[at] = column[row]
            for at in range(len(block)):
                word, weight, total = words[at], sums[at, 1], sums[at, 2]
                cell = (sums[at, 0] * width + first) * BINS
                # A constant count lets the compiler unroll the usual case.
                if count >= FEATURES_A_WORD:
                    for byte in range(FEATURES_A_WORD):
                        _add(cells, cell + byte * BINS + bin_in(word, byte), weight, total)
                else:
                    for byte in range(count):
                        _add(cells, cell + byte * BINS + bin_in(word, byte), weight, total)


@intrinsic
def _add(_: Any, cells: Any, cell: Any, weight: Any, total: Any) -> Any:
    """cells[4 * cell : 4 * cell + 4] += (1, weight, total, 0), which Numba would do one by one."""

    def compile_it(context: Any, builder: Any, signature: Any, values: Any) -> None:
        whole = ir.IntType(32)
        four = ir.VectorType(whole, CELL)
        first = context.make_array(signature.args[0])(context, builder, values[0]).data
        place = builder.gep(builder.bitcast(first, four.as_pointer()), [values[1]])
        row = builder.insert_element(four([1, 0, 0, 0]), values[2], whole(WEIGHT))
        row = builder.insert_element(row, values[3], whole(TOTAL))
        builder.store(builder.add(builder.load(place, align=4), row), place, align=4)

    return types.void(cells, types.int64, types.int32, types.int32), compile_it

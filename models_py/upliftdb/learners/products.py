"""A Bayesian sum of a few simple effects, each a step or a slope in one feature, or a product of two.

Boosting finds a niche only if one of its conditions stands out alone, and then bets on one cut. Here
every pair of conditions is weighed at once, and each effect is their posterior mean (the sum of
single effects of Wang et al. 2020). As in BCF, the prior favours few and small effects.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtri

from upliftdb.learners.forest.binning import BINS, MISSING, Bins
from upliftdb.learners.forest.histograms import CELL, TOTAL, WEIGHT, data_of, fill, packed
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.kernels import kernel
from upliftdb.learners.parallel import in_threads
from upliftdb.learners.sample import NEW, Sample
from upliftdb.learners.serialisation import storable
from upliftdb.learners.thinning import at_most

# With that of gaps.
_BINS = 13
_MOST_FEATURES = 16
_MOST_EFFECTS = 8
# Trees do as well beyond this.
_MOST_ROWS = 200_000
_SWEEPS = 2
_CHANCE_OF_NONE = 0.5
# An effect's standard deviation, as a share of the noise's.
_SIZES = np.array([0.025, 0.07, 0.2])
_LEAST_SHARE = 0.02
_CONSTANT, _STEP, _SLOPE = range(3)
# The prior chance of each kind of product: of different features, and of one feature with itself.
_ACROSS = {(_CONSTANT, _STEP): 0.2, (_CONSTANT, _SLOPE): 0.25, (_STEP, _STEP): 0.3}
_ACROSS |= {(_STEP, _SLOPE): 0.08, (_SLOPE, _SLOPE): 0.05}
_WITHIN = {(_STEP, _STEP): 0.08, (_SLOPE, _SLOPE): 0.04}


@storable("Products")
@dataclass(frozen=True)
class Products:
    """A member for each fold, and a last one for new rows. A member adds up a value for each pair of
    its `columns`' bins."""

    bins: Bins
    columns: list[np.ndarray]
    tables: list[np.ndarray]
    levels: np.ndarray

    @classmethod
    def fit(cls, sample: Sample, target: np.ndarray, precision: np.ndarray) -> Products:
        some = at_most(_MOST_ROWS, len(target))
        sample, target, precision = sample.take(some), target[some], precision[some]
        bins, codes = sample.inputs.binned(_BINS)
        fold, weight = sample.fold, sample.weight * precision

        def fit_member(member: int) -> tuple[np.ndarray, np.ndarray, float]:
            rows = (fold != member) | (np.ptp(fold) == 0)
            level = np.average(target[rows], weights=weight[rows])
            residual, own_weight = target[rows] - level, weight[rows]
            columns = _most_telling(bins, own := codes[rows], residual, own_weight)
            chosen = bins.take(columns)
            own = _numbered_on(own.take(columns, axis=1), chosen)
            basis = _Basis.of(own, chosen.sizes, chosen.is_category, own_weight)
            table, offset = basis.sum_of_effects(own, residual, own_weight)
            return columns, table, level + offset

        # The last member has the most rows, so it starts first.
        members = in_threads(fit_member, range(sample.n_folds, -1, -1))[::-1]
        columns, tables, levels = zip(*members, strict=True)
        return cls(bins, [*columns], [*tables], np.array(levels))

    def predict(self, inputs: Inputs, fold: int) -> np.ndarray:
        member = -1 if fold == NEW else fold
        columns = self.columns[member]
        bins = self.bins.take(columns)
        codes = _numbered_on(bins.apply(inputs.columns(columns).T), bins)
        return self.levels[member] + _look_up(codes, self.tables[member])


def _numbered_on(codes: np.ndarray, bins: Bins) -> np.ndarray:
    """Each column's bins, numbered on from the last column's."""
    return codes + (bins.sizes.cumsum() - bins.sizes).astype(np.uint8)


def _most_telling(
    bins: Bins, codes: np.ndarray, residual: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    columns = np.arange(codes.shape[1])
    if len(columns) <= _MOST_FEATURES:
        return columns
    total = weight * residual
    sums = (
        each.astype(np.float32) for each in (weight / weight.mean(), total / (total.std() or 1))
    )
    rows, arm = np.arange(len(codes), dtype=np.uint32), np.zeros(len(codes), np.uint8)
    data = data_of(packed(codes, rows), bins.is_category, arm, 1, *sums)
    histogram = np.empty((1, len(columns), BINS, CELL), np.int32)
    fill(histogram, data, rows, np.ones(len(columns), bool))
    s, w = (1.0 * histogram[0, :, :, stat] for stat in (TOTAL, WEIGHT))
    s, w = np.hstack([s, s.cumsum(1)]), np.hstack([w, w.cumsum(1)]) / w[0].sum()
    best_split = np.max(s * s / (w * (1 - w) + 0.02), axis=1)
    return np.sort(columns[np.argsort(-best_split)[:_MOST_FEATURES]])


@dataclass(frozen=True)
class _Basis:
    """The steps and slopes, as values by bin, and for each product of two its variance and prior."""

    shapes: np.ndarray
    variance: np.ndarray
    prior: np.ndarray
    # The products that can be told from a constant, as positions in a square of shapes.
    at: np.ndarray

    @classmethod
    def of(
        cls, codes: np.ndarray, sizes: np.ndarray, is_category: np.ndarray, weight: np.ndarray
    ) -> _Basis:
        shares = _pair_sums(codes, weight / weight.sum(), sizes.sum())
        by_column = np.split(shares.diagonal(), sizes.cumsum()[:-1])
        parts = [_shapes(each, flag) for each, flag in zip(by_column, is_category, strict=True)]
        one = np.arange(sizes.sum()) < sizes[0]
        shapes = np.vstack([one, block_diag(*(part[0] for part in parts))])
        kind = np.concatenate([[_CONSTANT], *(part[1] for part in parts)]).astype(int)
        column = np.repeat(np.arange(-1, len(parts)), [1, *(len(part[1]) for part in parts)])

        mean = shapes @ shares @ shapes.T
        variance = shapes**2 @ shares @ (shapes**2).T - mean**2
        a, b = np.nonzero(np.triu(variance > _LEAST_SHARE * (1 - _LEAST_SHARE)))
        # Each column has the same chance, however many steps it has.
        own = 1 / np.bincount(3 * (column + 1) + kind)[3 * (column + 1) + kind]
        prior, is_within = np.zeros(len(a)), column[a] == column[b]
        low, high = np.minimum(kind[a], kind[b]), np.maximum(kind[a], kind[b])
        for chances, is_such in ((_ACROSS, ~is_within), (_WITHIN, is_within)):
            for (first, second), chance in chances.items():
                found = np.flatnonzero(is_such & (low == first) & (high == second))
                each = own[a[found]] * own[b[found]]
                prior[found] = chance * each / each.sum()
        a, b, prior = a[prior > 0], b[prior > 0], prior[prior > 0]
        return cls(
            shapes.astype(np.float32),
            variance[a, b].astype(np.float32),
            (prior / prior.sum()).astype(np.float32),
            a * len(shapes) + b,
        )

    def sum_of_effects(
        self, codes: np.ndarray, residual: np.ndarray, weight: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The table of their sum, and the constant that centres it. Each is refitted to what the others leave."""
        size, weight = self.shapes.shape[1], weight / weight.sum()
        tables: list[np.ndarray] = []
        fitted: dict[int, np.ndarray] = {}
        for sweep in range(_SWEEPS if len(self.at) else 0):
            for number in range(len(tables) if sweep else _MOST_EFFECTS):
                if sweep:
                    residual = residual + fitted[number]
                table, is_found = self._single_effect(codes, residual - weight @ residual, weight)
                tables[number : number + 1] = [table]
                fitted[number] = _look_up(codes, table)
                residual = residual - fitted[number]
                if not sweep and not is_found:
                    break
            if len(tables) == 1:
                break
        return sum(tables, np.zeros((size, size), np.float32)), float(weight @ residual)

    def _single_effect(
        self, codes: np.ndarray, residual: np.ndarray, weight: np.ndarray
    ) -> tuple[np.ndarray, bool]:
        noise = np.sqrt(np.sum((weight * residual) ** 2)) or 1.0
        sums = _pair_sums(codes, weight * residual / noise, self.shapes.shape[1]).astype(np.float32)
        covariance = (self.shapes @ sums @ self.shapes.T).ravel()[self.at]
        evidence = covariance**2 / self.variance / 2
        ratio = (_SIZES**2 / np.sum(weight**2)).astype(np.float32)
        trust = ratio / (1 + ratio)
        most = max(float(np.max(trust * evidence.max() - np.log1p(ratio) / 2)), 0)
        odds = (
            np.exp(trust[:, None] * evidence - (np.log1p(ratio) / 2 + most)[:, None]) * self.prior
        )
        against = len(ratio) * _CHANCE_OF_NONE / (1 - _CHANCE_OF_NONE) * np.exp(-most)
        slopes = np.zeros((len(self.shapes),) * 2, np.float32)
        slopes.ravel()[self.at] = (trust @ odds) * covariance / self.variance
        table = self.shapes.T @ slopes @ self.shapes * np.float32(noise / (odds.sum() + against))
        return table + table.T - np.diag(table.diagonal()), bool(odds.sum() > against)


def _shapes(shares: np.ndarray, is_category: bool) -> tuple[np.ndarray, list[int]]:
    """One column's steps and slope, from the share of rows in each bin, and the kind of each."""
    bins = np.arange(len(shares))
    known = bins[bins != MISSING]
    steps = np.eye(len(bins), dtype=bool)[bins if is_category else [MISSING]]
    sets = np.vstack([steps, ~steps])
    if not is_category:
        above = bins > known[:-1, None]
        sets = np.vstack([sets, ~above & (bins != MISSING), above])
    share = sets @ shares
    sets = sets[(share > _LEAST_SHARE) & (share < 1 - _LEAST_SHARE)]
    if is_category or len(known) < 3:
        return 1.0 * sets, [_STEP] * len(sets)
    middle = (shares[known].cumsum() - shares[known] / 2) / (shares[known].sum() or 1)
    slope = np.insert(ndtri(middle.clip(0.01, 0.99)), MISSING, 0)
    return np.vstack([sets, slope]), [_STEP] * len(sets) + [_SLOPE]


def _pair_sums(codes: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    sums = _upper_sums(codes, np.asarray(values, np.float64), np.zeros((size, size)))
    return sums + sums.T - np.diag(sums.diagonal())


# These two take one first column at a time, whose part of the square fits the fastest cache.
@kernel()
def _upper_sums(codes: np.ndarray, values: np.ndarray, sums: np.ndarray) -> np.ndarray:
    width = np.uint64(codes.shape[1])
    for first in range(width):
        for row in range(np.uint64(len(codes))):
            code, value = codes[row, first], values[row]
            for second in range(first, width):
                sums[code, codes[row, second]] += value
    return sums


@kernel()
def _look_up(codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    totals, width = np.zeros(len(codes)), np.uint64(codes.shape[1])
    for first in range(width):
        for row in range(np.uint64(len(codes))):
            code, total = codes[row, first], totals[row]
            for second in range(first, width):
                total += table[code, codes[row, second]]
            totals[row] = total
    return totals

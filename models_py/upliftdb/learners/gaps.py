"""Find the groups of rows that lack something, such as controls, and describe each by conditions.

A propensity model is regularised, so it leaves a group that was always treated at 0.97. This search
counts instead. It takes out each group that one condition marks, splits what is left, and repeats.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import xlogy

_DEPTH = 7
_MOST_GAPS = 500
# A group counts where chance would give as empty a one in under one search in a hundred.
_ODDS = 100
_NEIGHBOURS = 100
_FEW_VALUES = 100


@dataclass(frozen=True)
class Column:
    """`values` are NaN where missing, and codes in a category."""

    values: np.ndarray
    is_category: bool = False
    # The coefficients that were fitted to these rows to make the column.
    n_fitted: int = 0


@dataclass(frozen=True)
class Condition:
    """The value lies strictly between `low` and `high`; or it does not, or is missing."""

    column: int
    low: float
    high: float
    is_inside: bool = True

    def test(self, columns: Sequence[Column], rows: np.ndarray | slice) -> np.ndarray:
        values = columns[self.column].values[rows]
        return ((self.low < values) & (values < self.high)) == self.is_inside


@dataclass(frozen=True)
class _Group:
    condition: Condition
    # The log likelihood ratio that chance explains, and how far the group's own exceeds it.
    by_chance: float
    evidence: float


def find_gaps(
    columns: Sequence[Column], has: np.ndarray, size: np.ndarray, rare: float
) -> list[list[Condition]]:
    """Groups in which under the share `rare` of rows meet `has`. A row counts as `size` rows."""
    search = _Search(columns, size, size * has, rare, np.ones(len(has), bool), [])
    search.within([], np.arange(len(has)))
    return search.gaps


@dataclass(frozen=True)
class _Search:
    columns: Sequence[Column]
    size: np.ndarray
    had: np.ndarray
    rare: float
    is_left: np.ndarray
    gaps: list[list[Condition]]

    def within(self, path: list[Condition], rows: np.ndarray) -> None:
        while True:
            rows = rows[self.is_left[rows]]
            if len(self.gaps) >= _MOST_GAPS or np.array_equal(self.had[rows], self.size[rows]):
                return
            # "Every level but one" is no group of its own, so it only appears after a split.
            if path and self.columns[path[-1].column].is_category and self._lacks(rows):
                return self._take(path)
            empty, splits = zip(*self._scan(rows, len(path)), strict=True)
            if not self._peel(path, rows, [group for groups in empty for group in groups]):
                break
        best = max(splits, key=lambda group: group.evidence)
        if best.evidence > 0 and len(path) < _DEPTH:
            for side in (best.condition, replace(best.condition, is_inside=False)):
                self.within([*path, side], rows[side.test(self.columns, rows)])

    def _lacks(self, rows: np.ndarray) -> bool:
        return self.had[rows].sum() <= self.rare * self.size[rows].sum()

    def _peel(self, path: list[Condition], rows: np.ndarray, groups: list[_Group]) -> bool:
        """Take each group that is not just part of a clearer one, and say whether there was any."""
        before = len(self.gaps)
        # A fitted score comes last, since an extreme in another feature can outweigh a plain rule.
        groups.sort(key=lambda each: (self.columns[each.condition.column].n_fitted, -each.evidence))
        for group in groups[: _MOST_GAPS - before]:
            rows = rows[self.is_left[rows]]
            own = rows[group.condition.test(self.columns, rows)]
            sums = [each[at].sum() for at in (own, rows) for each in (self.had, self.size)]
            if self._lacks(own) and _likelihood_ratio(*sums) > group.by_chance:
                self._take([*path, group.condition])
        return len(self.gaps) > before

    def _take(self, path: list[Condition]) -> None:
        """Keep a gap, less each condition that only shuts out rows which lack as much."""
        tests = {each: each.test(self.columns, slice(None)) for each in path}
        for condition in list(tests):
            others = [test for each, test in tests.items() if each != condition]
            if others and self._lacks(np.all(others, axis=0) & ~tests[condition] & self.is_left):
                del tests[condition]
        self.is_left[np.all(list(tests.values()), axis=0)] = False
        self.gaps.append(list(tests))

    def _scan(self, rows: np.ndarray, depth: int) -> Iterator[tuple[list[_Group], _Group]]:
        """For each column, its groups that lack, and the group that differs most from the rest."""
        had, size = self.had[rows], self.size[rows]
        for at, column in enumerate(self.columns):
            # Missing values sort last, as one value.
            value, position = np.unique(column.values[rows], return_inverse=True)
            k_sums, n_sums = (np.append(0, np.bincount(position, w).cumsum()) for w in (had, size))
            n_known = int(np.sum(~np.isnan(value)))
            start, end, tries = _stretches(np.diff(k_sums)[:n_known], column.is_category)
            start, end = np.append(start, [0, n_known]), np.append(end, [n_known, len(value)])
            k, n = k_sums[end] - k_sums[start], n_sums[end] - n_sums[start]
            by_chance = np.log(_ODDS * len(self.columns) * np.append(tries, [2, 2]))
            by_chance += depth + 2 * column.n_fitted
            evidence = _likelihood_ratio(k, n, k_sums[-1], n_sums[-1]) - by_chance
            empty = np.flatnonzero((k <= self.rare * n) & (evidence > 0))
            if not column.is_category:
                # The end of a smooth slope is no group: it must differ from its neighbours too.
                reach = np.maximum(n[empty], _NEIGHBOURS)
                below = np.searchsorted(n_sums, n_sums[start[empty]] - reach, "right").clip(1) - 1
                above = np.searchsorted(n_sums, n_sums[end[empty]] + reach).clip(0, len(value))
                around = k_sums[above] - k_sums[below], n_sums[above] - n_sums[below]
                empty = empty[_likelihood_ratio(k[empty], n[empty], *around) > by_chance[empty]]
                empty = empty[np.argsort(-evidence[empty])[:1]]
            ends = np.concatenate([[-np.inf], value[:n_known], [np.inf]])
            groups = []
            for i in [*empty, evidence[:-1].argmax()]:
                if i >= len(n) - 2:
                    condition = Condition(at, -np.inf, np.inf, is_inside=i == len(n) - 2)
                elif column.is_category:
                    condition = Condition(at, value[start[i]] - 0.5, value[start[i]] + 0.5)
                else:
                    condition = Condition(at, ends[start[i]], ends[end[i] + 1])
                groups.append(_Group(condition, by_chance[i], evidence[i]))
            yield groups[:-1], groups[-1]


def _stretches(k: np.ndarray, is_category: bool) -> list[np.ndarray]:
    """Where each group of a column's sorted values starts and ends, and how many like it there are.

    `k` is what each value has. The groups are single values, tails, and runs that have nothing.
    """
    each, held, last = np.arange(len(k)), np.flatnonzero(k > 1e-9), len(k)
    singles = each if is_category or last <= _FEW_VALUES else each[:0]
    kinds: list[tuple[Any, ...]] = [(singles, singles + 1, last)]
    if not is_category:
        kinds += [(0, held, 10), (held + 1, last, 10), (held[:-1] + 1, held[1:], len(held))]
    parts = zip(*(np.broadcast_arrays(*kind) for kind in kinds), strict=True)
    return [np.concatenate(part) for part in parts]


def _likelihood_ratio(k: Any, n: Any, k_all: Any, n_all: Any) -> np.ndarray:
    """The log of it, for k in n having a rate apart from the rest of k_all in n_all."""

    def fit(k: Any, n: Any) -> np.ndarray:
        had, lacked = np.maximum(k, 0), np.maximum(n - k, 0)
        return xlogy(had, had) + xlogy(lacked, lacked) - xlogy(had + lacked, had + lacked)

    return fit(k, n) + fit(k_all - k, n_all - n) - fit(k_all, n_all)

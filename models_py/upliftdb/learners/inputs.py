"""The features of some rows, as trees and linear models see them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from upliftdb.learners.design import Design
from upliftdb.learners.forest.binning import BINS, Bins
from upliftdb.learners.kernels import kernel


@dataclass(frozen=True)
class Table:
    """`x` is NaN where missing, and has categories as codes."""

    x: np.ndarray
    is_category: np.ndarray
    terms: np.ndarray
    # By the arguments of `Inputs.binned`.
    binned: dict[tuple[int, bool], tuple[Bins, np.ndarray]] = field(default_factory=dict)


@dataclass(frozen=True)
class Inputs:
    """Some rows of a table, and further columns for them. Every model shares the one table."""

    table: Table
    rows: np.ndarray
    added: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, design: Design) -> Inputs:
        x = np.require(x, np.float64, ["C", "W"])
        table = Table(x, design.is_category, design.terms(x))
        return cls(table, np.arange(len(x), dtype=np.uint32), np.empty((len(x), 0)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: np.ndarray | slice) -> Inputs:
        return replace(self, rows=self.rows[rows], added=self.added[rows])

    def extended(self, columns: np.ndarray) -> Inputs:
        """With further numeric columns, which should be on a scale of about 1."""
        return replace(self, added=np.hstack([self.added, columns.reshape(len(self), -1)]))

    @property
    def is_category(self) -> np.ndarray:
        return np.append(self.table.is_category, np.zeros(self.added.shape[1], bool))

    @property
    def width(self) -> int:
        return self.table.x.shape[1] + self.added.shape[1]

    @property
    def n_terms(self) -> int:
        return self.table.terms.shape[1] + self.added.shape[1]

    @property
    def x(self) -> np.ndarray:
        """A copy."""
        return np.hstack([self.table.x.take(self.rows, axis=0), self.added])

    def columns(self, wanted: np.ndarray) -> np.ndarray:
        """A row for each of some columns of `x`."""
        return _columns(self.table.x, self.rows, self.added, wanted.astype(np.int64))

    def binned(self, most: int = BINS, fine_tails: bool = False) -> tuple[Bins, np.ndarray]:
        kind = most, fine_tails
        if kind not in self.table.binned:
            bins = Bins.fit(self.table.x, self.table.is_category, *kind)
            self.table.binned[kind] = bins, bins.apply(self.table.x)
        bins, codes = self.table.binned[kind]
        further = Bins.fit(self.added, np.zeros(self.added.shape[1], bool), *kind)
        return (
            Bins(np.vstack([bins.edges, further.edges]), self.is_category),
            np.hstack([codes.take(self.rows, axis=0), further.apply(self.added)]),
        )

    def linear_score(self, coefficients: np.ndarray) -> np.ndarray:
        return _dot(self.table.terms, self.rows, self.added, coefficients)

    def scaled_terms(self, scale: np.ndarray) -> np.ndarray:
        """A constant and the terms, each row times its scale."""
        return _scaled(self.table.terms, self.rows, self.added, scale)


def linear_score(terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """`coefficients` has the intercept first. Summed in order, so alike at any batch size."""
    rows = np.arange(len(terms), dtype=np.uint32)
    return _dot(np.ascontiguousarray(terms), rows, np.empty((len(terms), 0)), coefficients)


@kernel()
def _dot(
    terms: np.ndarray, rows: np.ndarray, added: np.ndarray, coefficients: np.ndarray
) -> np.ndarray:
    slopes, further = coefficients[1 : terms.shape[1] + 1], coefficients[terms.shape[1] + 1 :]
    used, count, scores = np.empty(len(slopes) + 1, np.uint32), 0, np.empty(len(rows))
    for term in range(len(slopes)):
        used[count] = term
        count += slopes[term] != 0
    for at, row in enumerate(rows):
        score = 0.0
        for at_used in range(count):
            score += terms[row, used[at_used]] * slopes[used[at_used]]
        for term in range(added.shape[1]):
            score += np.float32(added[at, term]) * further[term]
        scores[at] = score + coefficients[0]
    return scores


@kernel()
def _columns(x: np.ndarray, rows: np.ndarray, added: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    found = np.empty((len(wanted), len(rows)))
    for start in range(0, len(rows), 64):
        for position, column in enumerate(wanted):
            for at in range(np.uint64(start), np.uint64(min(start + 64, len(rows)))):
                is_own = column < x.shape[1]
                found[position, at] = (
                    x[rows[at], column] if is_own else added[at, column - x.shape[1]]
                )
    return found


@kernel()
def _scaled(
    terms: np.ndarray, rows: np.ndarray, added: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    width = terms.shape[1]
    block = np.empty((len(rows), 1 + width + added.shape[1]))
    for at, row in enumerate(rows):
        block[at, 0] = own = scale[at]
        for term in range(width):
            block[at, 1 + term] = terms[row, term] * own
        for term in range(added.shape[1]):
            block[at, 1 + width + term] = added[at, term] * own
    return block

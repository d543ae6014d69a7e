"""Features as 64 bins each, so that any split is a 64-bit set of the bins that go left."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from upliftdb.learners.kernels import kernel
from upliftdb.learners.parallel import in_threads, slices
from upliftdb.learners.serialisation import storable
from upliftdb.learners.thinning import at_most

BINS = 64
# Holds gaps, and the levels of a category that are rare or new.
MISSING = 0
_ROWS_EXAMINED = 30_000


@storable("Bins")
@dataclass(frozen=True)
class Bins:
    """Bin b holds the numbers above edges[b - 2] up to edges[b - 1], or the level edges[b - 1]."""

    edges: np.ndarray
    is_category: np.ndarray

    @classmethod
    def fit(
        cls, x: np.ndarray, is_category: np.ndarray, most: int = BINS, fine_tails: bool = False
    ) -> Bins:
        """`most` counts the bin of gaps too. Fine tails follow a curve where values lie far apart."""
        edges = np.full((x.shape[1], BINS - 1), np.inf)
        shares = np.arange(1, most - 1) / (most - 1)
        if fine_tails:
            shares = (shares + 1 - np.cos(np.pi * shares)) / 3
        for column, values in enumerate(x[at_most(_ROWS_EXAMINED, len(x))].T):
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            if is_category[column]:
                found = np.sort(distinct[np.argsort(-counts, kind="stable")[: most - 1]])
            elif len(distinct) < most:
                found = distinct[:-1]
            else:
                # A value that fills many bins, such as zero, leaves them to the others.
                reached = np.cumsum(np.minimum(counts, counts.sum() / most))
                found = np.unique(distinct[np.searchsorted(reached, shares * reached[-1])])
            edges[column, : len(found)] = found
        return cls(edges, is_category)

    @property
    def sizes(self) -> np.ndarray:
        """How many bins each column uses."""
        return np.isfinite(self.edges).sum(axis=1) + 2 - self.is_category

    def take(self, columns: np.ndarray) -> Bins:
        return Bins(self.edges[columns], self.is_category[columns])

    def apply(self, x: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        binned = np.empty(x.shape, np.uint8)

        def fill(rows: slice) -> None:
            values = np.require(x[rows], np.float64, ["C", "W"])
            _search(values, self.edges, self.is_category, binned[rows])

        in_threads(fill, slices(len(x), 8192), n_jobs)
        return binned


@kernel()
def _search(x: np.ndarray, edges: np.ndarray, is_category: np.ndarray, out: np.ndarray) -> None:
    for row in range(x.shape[0]):
        for column in range(x.shape[1]):
            value, below = x[row, column], 0
            for step in (32, 16, 8, 4, 2, 1):
                below += step * (edges[column, below + step - 1] < value)
            known = value == value
            if is_category[column]:
                known = below < BINS - 1 and edges[column, below] == value
            out[row, column] = below + 1 if known else MISSING

"""A forest: honest trees on subsamples of clusters, and their mean or out-of-bag prediction."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from upliftdb.learners.forest.binning import Bins
from upliftdb.learners.forest.growing import (
    Limits,
    Tree,
    descend,
    draw,
    estimate,
    grow,
    rows_drawn,
)
from upliftdb.learners.forest.histograms import data_of, packed
from upliftdb.learners.forest.splitting import CRITERIA, PRIOR_ROWS, Rule
from upliftdb.learners.kernels import kernel
from upliftdb.learners.parallel import in_threads, slices
from upliftdb.learners.serialisation import storable

# Of the clusters, a tree chooses its splits on the first share and its leaf values on the next.
_SPLITTING, _IN_BAG = 0.35, 0.7
# More rows than this for each possible leaf choose no better splits.
_ROWS_A_LEAF = 1000
MAX_DEPTH = 30


@dataclass(frozen=True)
class Shape:
    n_estimators: int = 200
    max_depth: int | None = 6
    # Rows that choose the splits. By default it grows with the data, from 5 to 100.
    min_samples_leaf: int | None = None
    # A count, a share, "sqrt", or None for all.
    max_features: int | float | str | None = None
    criterion: str = "causal"
    honest: bool = True
    min_gain: float = 0.0

    def limits(self, rows: int, width: int) -> Limits:
        features = self.max_features or width
        if isinstance(features, str):
            features = round({"sqrt": np.sqrt, "log2": np.log2}[features](width))
        elif isinstance(features, float):
            features = round(features * width)
        least_rows = int(self.min_samples_leaf or np.clip(rows // 300, 5, 100))
        return Limits(
            Rule(CRITERIA.index(self.criterion), least_rows, PRIOR_ROWS, 1.0),
            min(self.max_depth or MAX_DEPTH, MAX_DEPTH),
            0,
            int(np.clip(features, 1, width)),
            float(self.min_gain),
        )


@storable("Forest")
@dataclass(frozen=True)
class Forest:
    """The nodes of every tree, end to end; `starts` has each tree's first node, then the total."""

    bins: Bins
    feature: np.ndarray
    left_bins: np.ndarray
    left: np.ndarray
    uplift: np.ndarray
    starts: np.ndarray
    depth: int
    seed: int

    @classmethod
    def fit(
        cls,
        bins: Bins,
        binned: np.ndarray,
        arm: np.ndarray,
        outcome: np.ndarray,
        weight: np.ndarray,
        key: np.ndarray,
        n_arms: int,
        shape: Shape,
        seed: int,
        n_jobs: int | None = None,
    ) -> Forest:
        """Leaves hold the difference between arms in the weighted mean of `outcome`."""
        limits = shape.limits(*binned.shape)
        level, unit = 0.0, 1.0
        if shape.criterion in ("causal", "euclidean"):
            level, unit = float(outcome.mean()), float(outcome.std() or 1)
        exact = np.empty((2, len(weight)), np.float32)
        exact[0] = weight / weight.mean()
        exact[1] = (outcome - level) / unit * exact[0]
        words = packed(binned, np.arange(len(binned), dtype=np.uint32))
        data = data_of(words, bins.is_category, arm.astype(np.uint8), n_arms, *exact)
        every_feature = np.ones(binned.shape[1], bool)
        most_nodes = min(2 ** (limits.depth + 1), 2 * len(binned) // limits.rule.least_rows + 1)
        seed *= 100_003
        splitting = (
            min(_SPLITTING, _ROWS_A_LEAF * 2**limits.depth / len(key)) if shape.honest else 1.0
        )

        def one_tree(number: int) -> Tree:
            tree = Tree(
                np.zeros(most_nodes, np.uint32),
                np.zeros(most_nodes, np.uint64),
                np.zeros(most_nodes, np.uint32),
                np.zeros((most_nodes, n_arms - 1)),
            )
            rows = rows_drawn(key, seed + number, 0.0, splitting)
            nodes = len(grow(data, rows, every_feature, limits, seed + number, tree)[0])
            if shape.honest:
                rows = rows_drawn(key, seed + number, _SPLITTING, _IN_BAG)
            estimate(data, binned, exact, rows, tree, nodes, limits.depth)
            return Tree(*(part[:nodes].copy() for part in tree))

        trees = in_threads(one_tree, range(shape.n_estimators), n_jobs)
        feature, left_bins, left, uplift = map(np.concatenate, zip(*trees, strict=True))
        starts = np.cumsum([0, *(len(tree.left) for tree in trees)])
        return cls(bins, feature, left_bins, left, uplift * unit, starts, limits.depth, seed)

    @property
    def nodes(self) -> Tree:
        return Tree(self.feature, self.left_bins, self.left, self.uplift)

    def predict(self, binned: np.ndarray, key: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """Uplift by row and arm. A row whose key is not negative gets its out-of-bag trees only."""
        result = np.zeros((len(binned), self.uplift.shape[1]))

        def fill(rows: slice) -> None:
            forest = self.nodes, self.starts, self.depth, self.seed
            _average(binned[rows], key[rows], *forest, result[rows])

        in_threads(fill, slices(len(binned), 2048), n_jobs)
        return result

    def first_tree_leaves(self, binned: np.ndarray) -> np.ndarray:
        leaves = np.empty(len(binned), np.uint32)
        descend(binned, np.arange(len(binned), dtype=np.uint32), self.nodes, self.depth, leaves)
        return leaves


@kernel()
def _average(
    binned: np.ndarray,
    key: np.ndarray,
    nodes: Tree,
    starts: np.ndarray,
    depth: int,
    seed: int,
    out: np.ndarray,
) -> None:
    rows, leaves = np.empty(len(key) + 1, np.uint32), np.empty(len(key), np.uint32)
    votes = np.zeros(len(key))
    for number in range(len(starts) - 1):
        own = slice(starts[number], starts[number + 1])
        tree = Tree(nodes.feature[own], nodes.left_bins[own], nodes.left[own], nodes.uplift[own])
        count = 0
        for row in range(len(key)):
            rows[count] = row
            count += key[row] < 0 or draw(key[row], seed + number) >= _IN_BAG
        descend(binned, rows[:count], tree, depth, leaves)
        for at in range(count):
            votes[rows[at]] += 1
        for arm in range(out.shape[1]):
            for at in range(count):
                out[rows[at], arm] += tree.uplift[leaves[at], arm]
    for row in range(len(key)):
        for arm in range(out.shape[1]):
            out[row, arm] = out[row, arm] / votes[row] if votes[row] else nodes.uplift[0, arm]

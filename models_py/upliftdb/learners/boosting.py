"""Cross-fitted boosting, on the forest's trees. The folds boost in step and stop together, on their pooled loss."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from upliftdb.learners import links
from upliftdb.learners.forest.binning import BINS, MISSING, Bins
from upliftdb.learners.forest.growing import DEPTH, END, START, Limits, Tree, descend, grow, some_of
from upliftdb.learners.forest.histograms import FEATURES_A_WORD, data_of, packed
from upliftdb.learners.forest.splitting import CAUSAL, Rule
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.kernels import kernel
from upliftdb.learners.parallel import in_threads, slices
from upliftdb.learners.serialisation import storable
from upliftdb.learners.walking import LEAF, ROWS_A_TASK, Nodes, walk

_ROUNDS_A_STEP = 5
_STEPS_OF_PATIENCE = 3
_SHARE_OF_FEATURES = 0.7
# Of a leaf on the log or log-odds scale, before the rate.
_LONGEST_STEP = 2.0
_LINKS = ("identity", "logit", "log")
_IDENTITY, _LOGIT, _LOG = range(3)


@dataclass(frozen=True)
class Trees:
    """The shape of a boosted model."""

    leaves: int
    rate: float
    leaf_share: float
    most_rounds: int = 400
    least_rounds: int = 0


@storable("Boosted")
@dataclass(frozen=True)
class Boosted:
    # The columns that the trees ask about. The features of `nodes` are positions in it.
    columns: np.ndarray
    nodes: Nodes
    # The sum of each column's splits' gains.
    gains: np.ndarray

    @classmethod
    def of(cls, bins: Bins, trees: Tree, gains: np.ndarray) -> Boosted:
        """`trees` and `gains` are by tree and node."""
        is_split = gains > 0
        asked, left_bins = trees.feature[is_split], trees.left_bins[is_split]
        columns, feature = np.unique(asked, return_inverse=True)
        goes_left = (left_bins[:, None] >> np.arange(BINS, dtype=np.uint64) & 1).astype(bool)
        edges, is_category = bins.edges[asked], bins.is_category[asked]
        n_left = goes_left.sum(axis=1) - goes_left[:, MISSING]
        limit = np.where(n_left > 0, edges[np.arange(len(edges)), n_left - 1], -np.inf)
        limit[is_category] = np.nan
        # A level that has no bin of its own goes where gaps go.
        split, at = np.nonzero(is_category[:, None] & np.isfinite(edges))
        codes = edges[split, at].astype(int)
        failing = np.repeat(~goes_left[:, [MISSING]], codes.max(initial=0) + 3, axis=1)
        failing[split, codes] = ~goes_left[split, at + 1]
        test = np.full(gains.shape, LEAF, np.int32)
        test[is_split] = np.arange(len(asked))
        tests = feature, limit, failing.astype(np.uint8), goes_left[:, MISSING].copy()
        nodes = Nodes(
            *tests, feature.argsort(), test, trees.left.astype(np.uint8), trees.uplift[:, :, 0]
        )
        return cls(columns, nodes, np.bincount(asked, gains[is_split], len(bins.edges)))

    def predict(self, inputs: Inputs) -> np.ndarray:
        sums, no_shares = np.empty(len(inputs)), np.zeros((0, 0), np.float32)

        def fill(rows: slice) -> None:
            sums[rows] = walk(inputs.take(rows).columns(self.columns), *self.nodes, no_shares)

        in_threads(fill, slices(len(inputs), ROWS_A_TASK))
        return sums


class Growth(NamedTuple):
    """How each tree of a model is made."""

    rule: Rule
    leaves: int
    rate: float
    seed: int = 0
    share_of_features: float = 1.0
    # A position in _LINKS.
    link: int = _IDENTITY


class Member(NamedTuple):
    """One model as it grows, on the rows that are not held out."""

    growth: Growth
    words: np.ndarray
    is_category: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    # The raw score under the identity link. Under the others its exponential, which a leaf multiplies.
    level: np.ndarray
    held_out_binned: np.ndarray
    held_out_raw: np.ndarray
    trees: Tree
    gains: np.ndarray

    @classmethod
    def of(
        cls,
        growth: Growth,
        most_rounds: int,
        bins: Bins,
        binned: np.ndarray,
        is_held_out: np.ndarray,
        target: np.ndarray,
        weight: np.ndarray,
        start: np.ndarray,
    ) -> Member:
        own, held_out = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
        shape = most_rounds, 2 * growth.leaves - 1
        feature, left_bins, left = (np.zeros(shape, f"u{size}") for size in (4, 8, 4))
        return cls(
            growth,
            packed(binned, own.astype(np.uint32)),
            bins.is_category,
            target[own].astype(np.float32),
            weight[own].astype(np.float32),
            start[own] if growth.link == _IDENTITY else np.exp(start[own].clip(-30, 30)),
            binned.take(held_out, axis=0),
            start[held_out],
            Tree(feature, left_bins, left, np.zeros((*shape, 1))),
            np.zeros(shape),
        )

    def finished(self, bins: Bins, rounds: int) -> Boosted:
        trees = Tree(*(part[:rounds].copy() for part in self.trees))
        return Boosted.of(bins, trees, self.gains[:rounds])


def boost(
    inputs: Inputs,
    link: links.Link,
    targets: np.ndarray,
    starts: list[np.ndarray],
    weight: np.ndarray,
    fold: np.ndarray,
    trees: Trees,
    seed: int,
) -> list[Boosted]:
    """A model for each fold; none if no tree improves on the raw scores in `starts`."""
    # More rows support larger steps and trees; the prior keeps thin leaves from taking them.
    size = float(np.clip(np.sqrt(len(fold) / 50_000), 1, 3))
    leaves, rate = round(trees.leaves * size**0.5), min(trees.rate * size, 0.3)
    rule = Rule(CAUSAL, int(np.clip(len(fold) * trees.leaf_share, 8, 500)), 2 * size**4, 1.0)
    bins, binned = inputs.binned(fine_tails=True)

    def prepared(k: int) -> tuple[Member, np.ndarray, np.ndarray]:
        own = Growth(
            rule, leaves, rate, (seed + k) * 100_003, _SHARE_OF_FEATURES, _LINKS.index(link)
        )
        held_out = fold == k
        member = Member.of(
            own, trees.most_rounds, bins, binned, held_out, targets[k], weight, starts[k]
        )
        return member, targets[k][held_out].astype(np.float32), weight[held_out].astype(np.float32)

    members = in_threads(prepared, range(len(targets)))

    def step(k: int, first: int, last: int) -> float:
        """The held-out loss after these rounds."""
        member, target, share = members[k]
        add_trees(member, first, last)
        return float(np.sum(share * links.loss(link, target, member.held_out_raw), dtype=float))

    def pooled_loss(first: int, last: int) -> float:
        return sum(in_threads(lambda k: step(k, first, last), range(len(members))))

    rounds, loss = 0, pooled_loss(0, 0)
    # A step has to earn about as much as a further parameter would.
    worthwhile = 0.3 * (2 * loss / len(fold) if link == "identity" else 1)
    patience = np.ceil(_STEPS_OF_PATIENCE / size) * _ROUNDS_A_STEP
    for done in range(_ROUNDS_A_STEP, trees.most_rounds + 1, _ROUNDS_A_STEP):
        now = pooled_loss(done - _ROUNDS_A_STEP, done)
        if now < loss - worthwhile or done <= trees.least_rounds:
            rounds, loss = done, now
        elif done - rounds >= patience:
            break
    return [member.finished(bins, rounds) for member, *_ in members] if rounds else []


@kernel(error_model="numpy")
def add_trees(member: Member, first: int, last: int) -> None:
    """Each tree is a Newton step: a regression tree of the gradient, weighted by the curvature."""
    rule, leaves, rate, seed, share_of_features, link = member.growth
    count, width = len(member.target), len(member.is_category)
    arm, rows = np.zeros(count, np.uint8), np.empty(count, np.uint32)
    curvature, gradient = np.empty(count, np.float32), np.empty(count, np.float32)
    held_out = np.arange(len(member.held_out_raw), dtype=np.uint32)
    level, trees, leaf = member.level, member.trees, np.empty(2048, np.uint32)
    sums = np.empty((2 * leaves - 1, 2), np.int64)
    for number in range(first, last):
        noise = _derivatives(link, member.target, member.weight, level, gradient, curvature)
        data = data_of(member.words, member.is_category, arm, 1, curvature, gradient)
        limits = Limits(
            Rule(CAUSAL, rule.least_rows, rule.prior, noise), leaves, leaves, width, 0.0
        )
        tree = Tree(
            trees.feature[number], trees.left_bins[number], trees.left[number], trees.uplift[number]
        )
        for row in range(count):
            rows[row] = row
        is_wanted = _features(width, share_of_features, number, seed)
        spans, gains = grow(data, rows, is_wanted, limits, seed, tree)
        depth, weight, total = 0, data.weight, data.total
        for node in range(len(spans) - 1, -1, -1):
            member.gains[number, node], depth = gains[node], max(depth, spans[node, DEPTH])
            left, weights, totals = np.int64(tree.left[node]), 0, 0
            # A leaf adds up its rows, and an inner node its two children.
            own = rows[spans[node, START] : spans[node, END if left == node else START]]
            for row in own:
                weights += weight[row]
                totals += total[row]
            for child in range(left, left if left == node else left + 2):
                weights += sums[child, 0]
                totals += sums[child, 1]
            sums[node, 0], sums[node, 1] = weights, totals
            value = totals * data.total_unit / (weights * data.weight_unit + rule.prior)
            if link != _IDENTITY:
                value = min(max(value, -_LONGEST_STEP), _LONGEST_STEP)
            tree.uplift[node, 0] = value = rate * value
            times, plus = (1.0, value) if link == _IDENTITY else (np.exp(value), 0.0)
            for row in own:
                level[row] = level[row] * np.float32(times) + np.float32(plus)
        for start in range(0, len(held_out), len(leaf)):
            block = held_out[start : start + len(leaf)]
            descend(member.held_out_binned, block, tree, depth, leaf)
            for at, row in enumerate(block):
                member.held_out_raw[row] += tree.uplift[leaf[at], 0]


@kernel()
def _features(width: int, share: float, number: int, seed: int) -> np.ndarray:
    """Which features a tree may use. Many are drawn by whole words, so that the others need no histogram."""
    together = FEATURES_A_WORD if width > 8 * FEATURES_A_WORD else 1
    groups, is_drawn = -(-width // together), np.empty(width, np.bool_)
    wanted = max(round(share * groups), 2)
    by_group = some_of(np.ones(groups, np.bool_), wanted, number, seed)
    for feature in range(width):
        is_drawn[feature] = by_group[feature // together]
    return is_drawn


@kernel(fastmath=True, error_model="numpy")
def _derivatives(
    link: int,
    target: np.ndarray,
    weight: np.ndarray,
    level: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
) -> float:
    """Fills the last two, and gives the variance of the gradient for each unit of curvature."""
    one, squares, total = np.float32(1), 0.0, 1e-30
    for row in range(len(level)):
        mean = level[row] / (one + level[row]) if link == _LOGIT else level[row]
        # Twice an amount's curvature keeps the steps short where it is skewed.
        slope = mean * (one - mean) if link == _LOGIT else mean + mean if link == _LOG else one
        gradient[row], curvature[row] = weight[row] * (target[row] - mean), weight[row] * slope
        squares += gradient[row] * gradient[row]
        total += curvature[row]
    return squares / total

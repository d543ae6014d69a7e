"""The tree of a few questions that earns most (Athey and Wager 2021), by exact search on bands.

`rewards` has a column for each arm, and the control's is 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from upliftdb.learners.kernels import kernel

# A question stays if it changes the reward by this many standard errors.
_LEAST_Z = 2.5
# What the search charges for each question, in standard errors of the total reward.
_CHARGE = 0.15


@dataclass(frozen=True)
class Node:
    """A leaf gives an `arm`. Otherwise rows go to `inside` if `mask` has their band of `feature`."""

    arm: int = 0
    feature: int = -1
    mask: np.ndarray | None = None
    inside: Node | None = None
    outside: Node | None = None

    def arms(self, bands: np.ndarray) -> np.ndarray:
        if self.mask is None or not self.inside or not self.outside:
            return np.full(bands.shape[1], self.arm)
        is_inside = self.mask[bands[self.feature]]
        return np.where(is_inside, self.inside.arms(bands), self.outside.arms(bands))

    def leaves(self) -> Iterator[tuple[dict[int, np.ndarray], int]]:
        """Each leaf's bands of the features that are asked about, and its arm."""
        if self.mask is None or not self.inside or not self.outside:
            yield {}, self.arm
            return
        for child, mask in ((self.inside, self.mask), (self.outside, ~self.mask)):
            for masks, arm in child.leaves():
                own = mask & masks.pop(self.feature, mask)
                yield {self.feature: own} | masks, arm


@dataclass(frozen=True)
class Search:
    """`bands` has a row for each feature. `masks` has each feature's questions, as sets of bands."""

    bands: np.ndarray
    masks: np.ndarray
    rewards: np.ndarray
    # Rows of one group are not independent.
    groups: np.ndarray

    def best(self) -> Node:
        """Exact to depth 2. Depth 3 keeps that first question, and is exact under each answer."""
        charge = _CHARGE * float(np.sqrt(np.sum(self.rewards**2, axis=0)).max())
        tree = self._pruned(self.exact(charge))
        if tree.mask is None:
            return tree
        children = [side._pruned(side.exact(charge)) for side in self._sides(tree)]
        deeper = self._pruned(Node(0, tree.feature, tree.mask, *children))
        return max(tree, deeper, key=lambda t: self.earned(t).sum() - charge * len([*t.leaves()]))

    def exact(self, charge: float = 0) -> Node:
        """The tree of depth 2 or less with the most reward, less `charge` for each question."""
        tree, most = self._leaf(), self.rewards.sum(axis=0).max()
        by_band = self.masks.transpose(0, 2, 1).astype(float)
        for feature, masks in enumerate(self.masks):
            # By arm, second feature, band of this feature and band of the second.
            pairs = _pair_sums(self.bands, feature, self.rewards, masks.shape[1])
            inside = masks.astype(float) @ pairs
            sides = inside, pairs.sum(axis=2, keepdims=True) - inside
            values, questions = zip(*(_stumps(s, by_band, charge) for s in sides), strict=True)
            total = values[0] + values[1] - charge
            if total[at := int(total.argmax())] > most + 1e-9 * abs(most):
                most, root = total[at], Node(0, feature, masks[at])
                parts = zip(self._sides(root), questions, strict=True)
                tree = Node(0, feature, masks[at], *(side._stump(q[at]) for side, q in parts))
        return tree

    def earned(self, tree: Node) -> np.ndarray:
        return self.rewards[np.arange(len(self.rewards)), tree.arms(self.bands)]

    def _leaf(self) -> Node:
        return Node(int(self.rewards.sum(axis=0).argmax()))

    def _stump(self, question: int) -> Node:
        if question < 0:
            return self._leaf()
        feature, at = divmod(int(question), self.masks.shape[1])
        mask = self.masks[feature, at]
        return Node(
            0, feature, mask, *(side._leaf() for side in self._sides(Node(0, feature, mask)))
        )

    def _sides(self, node: Node) -> Sequence[Search]:
        assert node.mask is not None
        is_inside = node.mask[self.bands[node.feature]]
        return [
            Search(self.bands.compress(rows, 1), self.masks, self.rewards[rows], self.groups[rows])
            for rows in (is_inside, ~is_inside)
        ]

    def _pruned(self, node: Node) -> Node:
        if not node.inside or not node.outside:
            return node
        inside, outside = self._sides(node)
        children = inside._pruned(node.inside), outside._pruned(node.outside)
        tree, leaf = Node(0, node.feature, node.mask, *children), self._leaf()
        gains = np.bincount(self.groups, self.earned(tree) - self.earned(leaf))
        return tree if gains.sum() > _LEAST_Z * np.sqrt(gains @ gains) else leaf


def _stumps(sums: np.ndarray, by_band: np.ndarray, charge: float) -> tuple[np.ndarray, np.ndarray]:
    """For each first question, the most that a second earns on one side, and which does, or -1."""
    totals, inside = sums.sum(axis=3, keepdims=True), sums @ by_band
    values = inside.max(axis=0) + (totals - inside).max(axis=0) - charge
    values = values.transpose(1, 0, 2).reshape(values.shape[1], -1)
    alone, best = totals[:, 0, :, 0].max(axis=0), values.max(axis=1)
    is_better = best > alone + 1e-9 * np.abs(alone)
    return np.where(is_better, best, alone), np.where(is_better, values.argmax(axis=1), -1)


@kernel()
def _pair_sums(bands: np.ndarray, feature: int, rewards: np.ndarray, width: int) -> np.ndarray:
    sums = np.zeros((rewards.shape[1], len(bands), width, width))
    first = bands[feature]
    for arm in range(1, rewards.shape[1]):
        reward = rewards[:, arm].copy()
        for other in range(len(bands)):
            cells, second = sums[arm, other], bands[other]
            for i in range(len(reward)):
                cells[first[i], second[i]] += reward[i]
    return sums

"""The bands of one feature that rules are searched on, and the questions that may be asked of it.

Band 0 holds the gaps. A category's last band holds its rarer levels, and any new ones.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from upliftdb.deploy.conditions import Condition
from upliftdb.deploy.distilling import short_number

_MOST_BANDS = 30
_MOST_LEVELS_COMBINED = 6


@dataclass(frozen=True)
class Banded:
    feature: int
    is_category: bool
    # A number's upper ends, or a category's codes.
    edges: np.ndarray
    bands: np.ndarray
    is_flag: bool = False

    @classmethod
    def of(cls, feature: int, values: np.ndarray, is_category: bool) -> Banded:
        known = values[~np.isnan(values)]
        edges = np.unique(known)
        is_flag = edges.tolist() == [0, 1] and not is_category
        if is_category:
            edges = edges[: _MOST_BANDS - 1]
        elif len(edges) <= _MOST_BANDS:
            edges = edges[:-1]
        else:
            # A round number near each quantile.
            shares = (np.arange(1, _MOST_BANDS)[:, None] + [-0.3, 0.3]) / _MOST_BANDS
            edges = np.array([short_number(*near) for near in np.quantile(known, shares)])
            edges = np.unique(np.floor(edges) if np.all(known % 1 == 0) else edges)
        bands = np.where(np.isnan(values), 0, 1 + np.searchsorted(edges, values)).astype(np.uint8)
        return cls(feature, is_category, edges, bands, is_flag)

    @property
    def width(self) -> int:
        return len(self.edges) + 2

    def questions(self, rewards: np.ndarray) -> np.ndarray:
        """Sets of bands. The gaps may go with either answer, or stand alone."""
        count = len(self.edges)
        sets: list[tuple[int, ...]] = [tuple(range(1, end + 2)) for end in range(count)]
        if self.is_category and count <= _MOST_LEVELS_COMBINED:
            sizes, levels = range(1, count // 2 + 1), range(1, count + 1)
            sets = [each for size in sizes for each in itertools.combinations(levels, size)]
        elif self.is_category:
            # Each level alone and, if they clearly differ, those that respond least or most.
            total = rewards.sum(axis=1) - rewards.sum(axis=1).mean()
            rows = np.bincount(self.bands, minlength=self.width)[1:-1]
            means = np.bincount(self.bands, total, self.width)[1:-1] / rows
            order = tuple(1 + np.argsort(means, kind="stable"))
            sets = [(level,) for level in order]
            if rows @ means**2 > total.var() * (count + 3 * np.sqrt(2 * count)):
                sets += [min(order[:end], order[end:], key=len) for end in range(2, count - 1)]
        if not self.bands.all():
            sets += [(0,), *((0, *each) for each in sets)]
        return np.array([np.isin(np.arange(self.width), each) for each in sets], bool).reshape(
            -1, self.width
        )

    def strength(self, rewards: np.ndarray) -> float:
        """The largest z of any one question's gap in any arm's reward."""
        centred, masks = rewards[:, 1:] - rewards[:, 1:].mean(axis=0), self.questions(rewards)
        sums = np.column_stack([np.bincount(self.bands, arm, self.width) for arm in centred.T])
        share = (masks @ np.bincount(self.bands, minlength=self.width) / len(rewards))[:, None]
        noise = np.sqrt(share * (1 - share) * np.sum(centred**2, axis=0))
        return float(np.max(np.abs(masks @ sums) / np.maximum(noise, 1e-9), initial=0))

    def condition(self, mask: np.ndarray) -> Condition:
        known, takes_gaps = mask[1 : self.width], bool(mask[0]) and not self.bands.all()
        if not known.any():
            return Condition(self.feature, takes_values=False)
        if self.is_category:
            codes = tuple(self.edges[known[:-1] != known[-1]].astype(int).tolist())
            return Condition(
                self.feature, codes=codes, is_negated=bool(known[-1]), takes_gaps=takes_gaps
            )
        ends, at = np.r_[-np.inf, self.edges, np.inf], np.flatnonzero(known)
        low, high = float(ends[at[0]]), float(ends[at[-1] + 1])
        return Condition(self.feature, low, high, takes_gaps=takes_gaps, is_flag=self.is_flag)

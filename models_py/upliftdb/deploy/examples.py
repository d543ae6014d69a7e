"""The rows that a deployed model is fitted on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from upliftdb.learners.forest.binning import BINS, MISSING, Bins


class Columns(NamedTuple):
    """What the trees may ask. A feature that has more values than one column has bins takes several."""

    bins: Bins
    binned: np.ndarray
    feature: np.ndarray

    @classmethod
    def of(cls, v: np.ndarray, is_category: np.ndarray) -> Columns:
        bins = Bins.fit(v, is_category, fine_tails=True)
        parts = [first := cls(bins, bins.apply(v), np.arange(v.shape[1]))]
        # Evenly spaced thresholds follow a long tail, where those between quantiles lie far apart.
        numbers = np.flatnonzero(~is_category & (bins.sizes > BINS // 2))
        even = np.linspace(np.nanmin(v[:, numbers], 0), np.nanmax(v[:, numbers], 0), BINS)
        bins = Bins.fit(even[1:], is_category[numbers])
        parts.append(cls(bins, bins.apply(v[:, numbers]), numbers))
        # The levels that found no bin go on to a further column.
        feature = np.flatnonzero(is_category)
        rare = np.where(first.binned[:, feature] == MISSING, v[:, feature], np.nan)
        while (goes_on := ~np.isnan(rare).all(axis=0)).any():
            rare, feature = rare[:, goes_on], feature[goes_on]
            bins = Bins.fit(rare[~np.isnan(rare).all(axis=1)], is_category[feature])
            parts.append(cls(bins, binned := bins.apply(rare), feature))
            rare[binned != MISSING] = np.nan
        feature = np.concatenate([part.feature for part in parts])
        bins = Bins(np.vstack([part.bins.edges for part in parts]), is_category[feature])
        return cls(bins, np.hstack([part.binned for part in parts]), feature)


@dataclass(frozen=True)
class Examples:
    """Rows of features. Those that are `held_out` measure faithfulness, and are not fitted on."""

    v: np.ndarray
    is_category: np.ndarray
    weight: np.ndarray
    held_out: np.ndarray
    columns: Columns

    @classmethod
    def padded(
        cls, v: np.ndarray, is_category: np.ndarray, weight: np.ndarray, size: int
    ) -> Examples:
        """Few rows would show too little of the model, so copies follow, with some values swapped."""
        rng, n = np.random.default_rng(0), len(v)
        origin = np.arange(max(n, size)) % n
        rows = v[origin]
        for column in rows[n:].T:
            swapped = rng.random(len(column)) < 0.5
            column[swapped] = rng.permutation(column)[swapped]
        return cls(
            rows, is_category, weight[origin], origin % 8 == 4, Columns.of(rows, is_category)
        )

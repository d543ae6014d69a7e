"""Features as the terms of a linear model: scaled numbers, gap flags and level indicators."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from upliftdb.learners.serialisation import storable
from upliftdb.learners.thinning import at_most

_ROWS_EXAMINED = 50_000
_MOST_LEVEL_TERMS = 300


@storable("Design")
@dataclass(frozen=True)
class Design:
    is_category: np.ndarray
    # For each numeric term: its column, limits, mean and SD. A positive `knee` makes it a log.
    column: np.ndarray
    low: np.ndarray
    high: np.ndarray
    knee: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    # For each indicator: its column, the value it marks (NaN for a gap) and its height.
    flag_column: np.ndarray
    flag_value: np.ndarray
    flag_height: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, is_category: np.ndarray, plain: bool = False) -> Design:
        """`plain` gives the textbook terms. Otherwise outliers are capped, and a skewed number
        also enters as a log and, if it is often zero, as a flag."""
        x = np.asarray(x[at_most(_ROWS_EXAMINED, len(x))], np.float64)
        numbers: list[tuple[float, ...]] = []
        flags: list[tuple[float, float, float]] = []
        levels: list[tuple[float, float, float]] = []
        for column, values in enumerate(x.T):
            known = values[~np.isnan(values)]
            if 0 < len(known) < len(values):
                flags.append((column, np.nan, 1 - len(known) / len(x)))
            if len(known) == 0 or known.min() == known.max():
                continue
            if is_category[column]:
                codes, counts = np.unique(known, return_counts=True)
                common = counts >= (1 if plain else 10)
                common[counts.argmax()] &= not plain and len(codes) > 2
                shares = counts[common] / len(x)
                levels += [(column, *level) for level in zip(codes[common], shares, strict=True)]
                continue
            numbers += [(column, *term) for term in _numeric_terms(known, plain)]
            zeros = np.mean(known == 0)
            if not plain and known.min() == 0 and zeros > 0.05 and len(np.unique(known)) > 2:
                flags.append((column, 0.0, zeros))
        flags += sorted(levels, key=lambda level: -level[2])[:_MOST_LEVEL_TERMS]
        number, flag = np.reshape(numbers, (-1, 6)).T, np.reshape(flags, (-1, 3)).T
        # Rare indicators are not scaled all the way up, so that a lasso is slower to trust them.
        height = np.maximum(flag[2] * (1 - flag[2]), 0.05) ** -0.5
        low, high, knee, mean, scale = number[1:]
        return cls(
            is_category=is_category,
            column=number[0].astype(int),
            low=low,
            high=high,
            knee=knee,
            mean=mean,
            scale=scale,
            flag_column=flag[0].astype(int),
            flag_value=flag[1],
            flag_height=height,
        )

    def terms(self, x: np.ndarray, dtype: type = np.float32) -> np.ndarray:
        terms: np.ndarray = np.empty((len(x), len(self.column) + len(self.flag_column)), dtype)
        logs, gaps = self.knee > 0, np.isnan(self.flag_value)
        for start in range(0, len(x), 4096):
            rows = slice(start, start + 4096)
            numbers = x[rows][:, self.column].clip(self.low, self.high)
            numbers[:, logs] = np.arcsinh(numbers[:, logs] / self.knee[logs])
            numbers = (numbers - self.mean) / self.scale
            terms[rows, : len(self.column)] = np.where(np.isnan(numbers), 0, numbers)
            marked = x[rows][:, self.flag_column]
            flags = (marked == self.flag_value) | (np.isnan(marked) & gaps)
            terms[rows, len(self.column) :] = flags * self.flag_height
        return terms


def _numeric_terms(known: np.ndarray, plain: bool) -> list[tuple[float, ...]]:
    if plain:
        return [(-np.inf, np.inf, 0, known.mean(), known.std())]
    low, high = np.quantile(known, [0.001, 0.999])
    if low == high:
        low, high = known.min(), known.max()
    capped = known.clip(low, high)
    terms: list[tuple[float, ...]] = [(low, high, 0, capped.mean(), capped.std())]
    standard = (capped - capped.mean()) / capped.std()
    if low >= 0 and np.mean(standard * standard * standard) > 1 and len(np.unique(capped)) > 10:
        knee = np.quantile(capped[capped > 0], 0.1)
        logs = np.arcsinh(capped / knee)
        terms.append((low, high, knee, logs.mean(), logs.std()))
    return terms

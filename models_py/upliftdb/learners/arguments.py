"""The arguments of a learner's `fit` and `score` other than X, checked and turned into arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from upliftdb.errors import listing

LEAST_ROWS_AN_ARM = 12


@dataclass(frozen=True)
class Rows:
    y: np.ndarray
    labels: np.ndarray
    # Sampling weights, over any logged probabilities.
    weight: np.ndarray

    @classmethod
    def of(
        cls, table: Any, y: Any, treatment: Any, probability: Any, weight: Any, cluster: Any = None
    ) -> Rows:
        _refuse_other_orders(table, y, treatment, probability, weight, cluster)
        if y is None:
            raise ValueError("A learner requires y to be passed, but the target y is None.")
        if treatment is None:
            if np.shape(y)[1:] != (2,):
                raise ValueError(
                    "treatment is missing. Pass it, or make it the second column of y. A search such "
                    "as GridSearchCV hands treatment= to score only after "
                    "sklearn.set_config(enable_metadata_routing=True)."
                )
            y, treatment = np.asarray(y).T
        count = len(table)
        weights: np.ndarray = np.broadcast_to(np.float32(1), count)
        if probability is not None:
            given = _numbers("assignment_probability", probability, count)
            if given.min() <= 0 or given.max() >= 1:
                raise ValueError("assignment_probability must be above 0 and below 1.")
            weights = 1 / given
        if weight is not None:
            weights = weights * _numbers("sample_weight", weight, count)
            if weights.min() < 0:
                raise ValueError("sample_weight must not be negative.")
        return cls(_numbers("y", y, count), _column("treatment", treatment, count), weights)


def _refuse_other_orders(*values: Any) -> None:
    """Rows are paired by position, so pandas objects with the same labels must list them alike."""
    indexes = [each.index for each in values if isinstance(each, pd.Series | pd.DataFrame)]
    for at, index in enumerate(indexes):
        for other in indexes[:at]:
            if (
                not index.equals(other)
                and len(index) == len(other)
                and index.isin(other).mean() > 0.95
            ):
                raise ValueError(
                    "X, y and the other arguments have the same index in different orders. Put them "
                    "in one order, as with y.loc[X.index], or pass arrays to pair rows by position."
                )


def _column(name: str, values: Any, count: int) -> np.ndarray:
    column = np.asarray(values)
    if column.shape not in ((count,), (count, 1)):
        raise ValueError(f"{name} must have one value for each of X's {count} rows.")
    if pd.isna(column).any():
        raise ValueError(f"{name} holds a missing value (NaN); drop those rows.")
    return column.ravel()


def _numbers(name: str, values: Any, count: int) -> np.ndarray:
    column = _column(name, values, count)
    try:
        numbers = np.asarray(column, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers.") from None
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} holds an infinite value; drop those rows.")
    return numbers


def treated_arms(labels: np.ndarray, control: Any) -> np.ndarray:
    found = pd.unique(labels).tolist()
    if control not in found or not 2 <= len(found) <= 100:
        raise ValueError(
            f"treatment must hold {control!r} for the control, and 1 to 99 other arms. It holds "
            f"{listing(map(str, found), 5)}. Name the control with control=."
        )
    arms = [label for label in found if label != control]
    if not all(isinstance(label, int | float) for label in arms):
        return np.array(sorted(arms, key=str), object)
    if any(label % 1 for label in arms):
        raise ValueError("treatment must name arms, as whole numbers or text, and holds fractions.")
    return np.sort(arms).astype(int)


def arm_numbers(labels: np.ndarray, control: Any, arms: np.ndarray) -> np.ndarray:
    """0 for the control, and from 1 for the treated arms."""
    codes, found = pd.factorize(labels)
    known = [control, *arms]
    if unknown := [str(label) for label in found if label not in known]:
        raise ValueError(f"treatment holds {listing(unknown, 5)}, which training did not.")
    return np.array([known.index(label) for label in found], np.uint8)[codes]


def refuse_small_arms(arm: np.ndarray, weight: np.ndarray) -> None:
    if (least := int(np.bincount(arm, weight > 0).min())) < LEAST_ROWS_AN_ARM:
        raise ValueError(
            f"Each arm needs {LEAST_ROWS_AN_ARM} rows whose weight is not zero; one has {least}."
        )


def refuse_treatment_as_feature(x: np.ndarray, arm: np.ndarray, names: list[Any] | None) -> None:
    """Such a column has one value in all of an arm's rows, and in no other row."""
    for each in range(arm.max() + 1):
        own = np.flatnonzero(arm == each)
        for at in np.flatnonzero((x[own[:200]] == x[own[0]]).all(axis=0)):
            if np.array_equal(x[:, at] == x[own[0], at], arm == each):
                name = repr(names[at]) if names else at
                raise ValueError(f"Column {name} of X gives away the treatment. Drop it from X.")


def keys(arm: np.ndarray, cluster: Any, rng: np.random.Generator) -> np.ndarray:
    """Shuffled numbers, consecutive within an arm so that its rows spread evenly over folds."""
    if cluster is not None:
        codes, names = pd.factorize(pd.Series(cluster))
        if len(codes) != len(arm):
            raise ValueError(f"cluster must have a value for each of X's {len(arm)} rows.")
        alone = codes < 0
        codes[alone] = len(names) + np.arange(alone.sum())
        return rng.permutation(codes.max() + 1)[codes]
    key, start = np.empty(len(arm), np.int64), 0
    for value, count in enumerate(np.bincount(arm)):
        key[arm == value] = start + rng.permutation(count)
        start += count
    return key

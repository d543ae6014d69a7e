"""A DataFrame or an array as the numeric matrix that learners take."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from upliftdb.errors import listing


@dataclass(frozen=True)
class Columns:
    """Remembers the columns of the training input, and the levels of those that are categories."""

    names: list[Any] | None
    levels: dict[int, pd.Index]
    width: int

    @classmethod
    def fit(cls, features: Any) -> Columns:
        if np.ndim(features) != 2 or 0 in np.shape(features):
            raise ValueError(f"X must have rows and columns; its shape is {np.shape(features)}.")
        if not isinstance(features, pd.DataFrame):
            return cls(None, {}, np.shape(features)[1])
        levels = {}
        for position, (_, column) in enumerate(features.items()):
            if column.dtype.kind not in "biufM":
                counts = column.astype("string").value_counts().sort_index()
                levels[position] = counts.sort_values(ascending=False, kind="stable").index[:1000]
        return cls(list(features.columns), levels, features.shape[1])

    @property
    def is_category(self) -> np.ndarray:
        return np.isin(np.arange(self.width), list(self.levels))

    def matrix(self, features: Any) -> np.ndarray:
        if self.names is not None and isinstance(features, pd.DataFrame):
            if missing := [str(name) for name in self.names if name not in features]:
                raise ValueError(f"X lacks the columns {listing(missing)}.")
            features = features[self.names]
            if self.levels or not all(
                dtype in (np.float32, np.float64) for dtype in features.dtypes
            ):
                columns = enumerate(features.items())
                features = np.column_stack([self._numbers(at, each) for at, (_, each) in columns])
        elif self.levels:
            raise ValueError("The model was fitted on a DataFrame with categories; pass one.")
        x = np.asarray(features)
        x = x if x.dtype.kind == "f" else x.astype(np.float64)
        if x.ndim != 2 or x.shape[1] != self.width:
            raise ValueError(f"X must have {self.width} columns; its shape is {x.shape}.")
        if x.size and np.isinf([np.fmin.reduce(x, None), np.fmax.reduce(x, None)]).any():
            raise ValueError("X holds an infinite value; use NaN for a missing one.")
        return x

    def _numbers(self, position: int, column: pd.Series) -> np.ndarray:
        if position in self.levels:
            codes = self.levels[position].get_indexer(pd.Index(column.astype("string")))
            return np.where(codes < 0, np.nan, codes)
        if column.dtype.kind == "M":
            column = (
                pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
            ).dt.total_seconds()
        return column.to_numpy(np.float64, na_value=np.nan)

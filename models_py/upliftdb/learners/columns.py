"""A DataFrame, an array or a sparse matrix as the numeric matrix that learners take."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from upliftdb.errors import listing

# What pandas finds in a column of objects, and how it is learned from. The rest are categories.
_KINDS = {
    **dict.fromkeys(
        ["boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty"], "number"
    ),
    **dict.fromkeys(["date", "datetime", "datetime64", "period"], "date"),
    **dict.fromkeys(["timedelta", "timedelta64"], "span"),
}


def as_table(features: Any) -> pd.DataFrame | np.ndarray:
    """Any kind of DataFrame as a pandas one, and anything else as an array of floats."""
    if not isinstance(features, pd.DataFrame):
        frame = nw.from_native(features, pass_through=True)
        if isinstance(frame, nw.DataFrame | nw.LazyFrame):
            features = frame.lazy().collect().to_pandas()
    if isinstance(features, pd.DataFrame):
        if not features.columns.is_unique or not features.shape[1]:
            raise ValueError("X must have columns, each with a name of its own.")
        return features
    x = check_array(
        features,
        accept_sparse=["csr"],
        dtype=[np.float64, np.float32],
        ensure_all_finite=False,
        input_name="X",
    )
    return x.toarray() if sparse.issparse(x) else x


@dataclass(frozen=True)
class Columns:
    """Remembers the columns of the training input, their kinds, and the levels of categories."""

    names: list[Any] | None
    kinds: list[str]
    levels: dict[int, pd.Index]

    @classmethod
    def fit(cls, features: pd.DataFrame | np.ndarray) -> Columns:
        if not isinstance(features, pd.DataFrame):
            return cls(None, ["number"] * features.shape[1], {})
        kinds, levels = [_kind(column) for _, column in features.items()], {}
        for position in np.flatnonzero(np.array(kinds) == "category").tolist():
            counts = _labels(features.iloc[:, position]).value_counts().sort_index()
            levels[position] = counts.sort_values(ascending=False, kind="stable").index[:1000]
        return cls(list(features.columns), kinds, levels)

    @property
    def is_category(self) -> np.ndarray:
        return np.array(self.kinds) == "category"

    def matrix(self, features: Any, model: str = "the model") -> np.ndarray:
        features = as_table(features)
        if self.names is not None and isinstance(features, pd.DataFrame):
            if missing := [str(name) for name in self.names if name not in features]:
                raise ValueError(f"X lacks the columns {listing(missing)}.")
            features = features[self.names]
        elif set(self.kinds) != {"number"}:
            raise ValueError(
                "The model was fitted on a DataFrame with categories or dates; pass one."
            )
        if features.shape[1] != len(self.kinds):
            raise ValueError(
                f"X has {features.shape[1]} features, but {model} is expecting "
                f"{len(self.kinds)} features as input."
            )
        if isinstance(features, np.ndarray):
            x = features
        elif (
            set(self.kinds) == {"number"}
            and features.dtypes.isin([np.dtype("f4"), np.dtype("f8")]).all()
        ):
            x = features.to_numpy()
        else:
            x = np.column_stack(
                [self._numbers(at, c) for at, (_, c) in enumerate(features.items())]
            )
        if x.size and np.isinf([np.fmin.reduce(x, None), np.fmax.reduce(x, None)]).any():
            raise ValueError("X holds an infinite value; use NaN for a missing one.")
        return x

    def _numbers(self, position: int, column: pd.Series) -> np.ndarray:
        kind = self.kinds[position]
        if kind == "category":
            labels = _labels(column)
            codes = self.levels[position].get_indexer(pd.Index(labels))
            if (
                len(self.levels[position]) < 1000
                and codes.max(initial=-1) < 0
                and labels.nunique() > 1
            ):
                raise ValueError(
                    f"Column '{column.name}' has none of its training levels, such as "
                    f"{listing(self.levels[position], 3)}. Spell them as they were."
                )
            return np.where(codes < 0, np.nan, codes)
        if column.isna().all():
            return np.full(len(column), np.nan)
        if (
            found := _kind(column.astype(object) if column.dtype == "category" else column)
        ) != kind:
            raise ValueError(f"Column '{column.name}' was a {kind} in training, and is a {found}.")
        if kind == "date":
            column = column.dt.start_time if isinstance(column.dtype, pd.PeriodDtype) else column
            column = pd.to_datetime(column, utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC")
        if kind != "number":
            column = pd.to_timedelta(column).dt.total_seconds()
        return column.to_numpy(np.float64, na_value=np.nan)


def _kind(column: pd.Series) -> str:
    if column.dtype.kind in "biuf":
        return "number"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    first = column.dropna().iloc[:1000].astype(object)
    if kind := _KINDS.get(pd.api.types.infer_dtype(first)):
        return kind
    texts = first.astype(str)
    if texts.str.match(r"\d{4}-\d\d-\d\d($|[ T]\d\d:)").all():
        return "date"
    if texts.nunique() > 50 and texts.str.fullmatch(r"-?\d*[.,]\d+").mean() > 0.5:
        raise ValueError(
            f"Column '{column.name}' holds numbers as text. Convert it with pd.to_numeric, or make "
            "it a category."
        )
    return "category"


def _labels(column: pd.Series) -> pd.Series:
    """One gap turns a column of integers into floats, and 1.0 is still the level 1."""
    codes, values = pd.factorize(column)
    labels = pd.Series(list(map(str, values)), dtype="string")
    labels = labels.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    return pd.Series(labels.array.take(codes, allow_fill=True))

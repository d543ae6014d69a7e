"""DataFrames of pandas, Polars and Arrow, on their way to the loader and back."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.parquet
from narwhals.dependencies import is_pandas_dataframe

from upliftdb.errors import StudyError
from upliftdb.loading.header import name_key
from upliftdb.study.schema import Study

if TYPE_CHECKING:
    import pandas as pd

FILE = "DataFrame.parquet"
_TYPED = {"boolean", "integer", "floating", "mixed-integer-float", "decimal", "date", "timedelta"}


def is_frame(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "collect_schema")


def write_frame(frame: Any, study: Study | None, folder: Path) -> Path:
    """Save the columns that the study uses, or all. The others keep only their names, for messages."""
    wanted = study and set(map(name_key, [*study.columns(), *study.sql_words()]))

    def is_used(name: str) -> bool:
        return wanted is None or name_key(name) in wanted

    if is_pandas_dataframe(frame):
        # A named index is data.
        frame = frame.reset_index(
            [n for n in frame.index.names if n is not None and n not in frame]
        )
        names = list(map(str, frame.columns))
        kept = [name for name in names if is_used(name)]
        if repeated := [name for name, count in Counter(kept).items() if count > 1]:
            raise StudyError(f"The DataFrame has more than one column called '{repeated[0]}'.")
        table = pa.table({name: _to_arrow(frame.iloc[:, names.index(name)]) for name in kept})
    else:
        lazy = _wrapped(frame).lazy()
        names = lazy.collect_schema().names()
        lazy = lazy.select(name for name in names if is_used(name))
        # Arrow has no such integer.
        wide = [name for name, kind in lazy.collect_schema().items() if kind == nw.Int128]
        table = lazy.with_columns(nw.col(n).cast(nw.String) for n in wide).collect().to_arrow()
    unused = {name: pa.nulls(len(table)) for name in names if not is_used(name)}
    columns = dict(zip(table.column_names, table.columns, strict=True)) | unused
    pyarrow.parquet.write_table(pa.table(columns), folder / FILE)
    return folder / FILE


def write_sides(study: Study, folder: Path) -> None:
    """Save the DataFrames that stand for joined tables, event logs or rounds."""
    for at, source in enumerate(study.side_sources()):
        if source._frame:
            (folder / f"side_{at}").mkdir()
            source.path = write_frame(source._frame(), None, folder / f"side_{at}")
            source._frame = None


def like(frame: Any, table: pa.Table) -> Any:
    """`table`, which has a row for each of `frame`'s, as the same kind of frame."""
    if is_pandas_dataframe(frame):
        return table.to_pandas().set_axis(frame.index)
    if type(frame).__module__.startswith("polars"):
        return nw.from_arrow(table, backend="polars").to_native()
    return table


def _wrapped(frame: Any) -> Any:
    wrapped = nw.from_native(frame, pass_through=True)
    return nw.from_native(pa.table(frame)) if wrapped is frame else wrapped


def _to_arrow(column: pd.Series) -> pa.Array:
    """Whatever Arrow has no plain type for, such as mixed objects or pd.cut's bands, goes as text."""
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    elif isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    if column.dtype.kind in "biufmM" or pd.api.types.infer_dtype(column) in _TYPED:
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array(column.astype("string"), from_pandas=True)

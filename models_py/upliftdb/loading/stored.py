"""Sources that already have types: Parquet, a DuckDB table and a DataFrame."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import numpy as np
import pyarrow as pa

from upliftdb.engines.database import connect, quote
from upliftdb.errors import StudyError
from upliftdb.loading.table import Chunk, RawTable

if TYPE_CHECKING:
    import pandas as pd


def open_parquet(path: Path) -> RawTable:
    import pyarrow.dataset

    files = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
    if not files.files:
        raise StudyError(f"The folder {path} holds no Parquet files.")
    # The schema of the first file alone would hide a column that a later file lacks or widens.
    parts = [fragment.physical_schema for fragment in files.get_fragments()]
    if len({frozenset(part.names) for part in parts}) > 1:
        raise StudyError(f"The Parquet files in {path} do not all have the same columns.")
    schema = pa.unify_schemas([files.schema, *parts], promote_options="permissive")
    files = files.replace_schema(schema)
    return open_batches(path.name, schema, lambda names: files.to_batches(columns=names))


def open_database_table(file: Path, table: str) -> RawTable:
    def batches(names: list[str]) -> Iterator[pa.RecordBatch]:
        with connect(file, read_only=True) as database:
            yield from database.table(table).select(*map(quote, names)).to_arrow_reader()

    try:
        with connect(file, read_only=True) as database:
            schema = database.table(table).limit(0).to_arrow_table().schema
    except duckdb.Error as error:
        reason = " ".join(str(error).split("\n")[:2])
        raise StudyError(f"Cannot read the table {table} of {file}: {reason}") from None
    return open_batches(f"the table {table}", schema, batches)


def write_frame(frame: pd.DataFrame, file: Path) -> None:
    """Save a DataFrame for the loader. A named index is data; mixed columns go as text."""
    frame = frame.reset_index([n for n in frame.index.names if n is not None and n not in frame])
    frame = frame.rename(columns=str)
    if repeated := list(frame.columns[frame.columns.duplicated()]):
        raise StudyError(f"The DataFrame has more than one column called '{repeated[0]}'.")
    mixed = {name: "string" for name, dtype in frame.dtypes.items() if dtype == np.dtype(object)}
    frame.astype(mixed).to_parquet(file, index=False)


def open_batches(
    label: str, schema: pa.Schema, batches: Callable[[list[str]], Iterable[pa.RecordBatch]]
) -> RawTable:
    plain = pa.schema(
        field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
        for field in schema
    )

    def read(positions: list[int]) -> Iterator[Chunk]:
        fields = [plain.field(position) for position in positions]
        count = 0
        for batch in batches(list({field.name: None for field in fields})):
            lines = np.arange(count + 1, count + len(batch) + 1)
            count += len(batch)
            yield lines, [batch[field.name].cast(field.type) for field in fields]

    return RawTable(label, plain, read)

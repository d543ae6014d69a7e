"""Sources that already have types: Parquet, a database's table, and any stream of Arrow batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet

from upliftdb.engines.database import connect, quote
from upliftdb.errors import StudyError
from upliftdb.loading.table import Chunk, File, RawTable


def open_parquet(file: File) -> RawTable:
    def batches(names: list[str]) -> Iterator[pa.RecordBatch]:
        with file.open("rb") as stream:
            yield from pyarrow.parquet.ParquetFile(stream).iter_batches(columns=names)

    with file.open("rb") as stream:
        return open_batches(file.name, pyarrow.parquet.read_schema(stream), batches)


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


def open_batches(
    label: str, schema: pa.Schema, batches: Callable[[list[str]], Iterable[pa.RecordBatch]]
) -> RawTable:
    def read(positions: list[int]) -> Iterator[Chunk]:
        names, count = [schema.names[position] for position in positions], 0
        for batch in batches(list(dict.fromkeys(names))):
            lines = np.arange(count + 1, count + len(batch) + 1)
            count += len(batch)
            yield lines, [_plain(batch[name]) for name in names]

    plain = pa.schema([(each.name, _plain(pa.nulls(0, each.type)).type) for each in schema])
    return RawTable(label, plain, read)


def _plain(column: pa.Array) -> pa.Array:
    """A column as text, numbers, truths or dates. A span is in days."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _plain(column.dictionary_decode())
    if types.is_timestamp(kind):
        return column.cast(pa.timestamp("us", kind.tz), safe=False)
    if types.is_duration(kind):
        day = np.timedelta64(1, "D")
        return pa.array(column.to_numpy(zero_copy_only=False) / day, from_pandas=True)
    if types.is_interval(kind):
        spans = column.to_pylist()
        days = [s and 30 * s.months + s.days + s.nanoseconds / 864e11 for s in spans]
        return pa.array(days, pa.float64())
    if kind == pa.uuid():
        return pa.array((cell and str(cell) for cell in column.to_pylist()), pa.string())
    if types.is_float16(kind) or types.is_decimal256(kind):
        return column.cast(pa.float64())
    if types.is_binary(kind) or types.is_large_binary(kind) or types.is_binary_view(kind):
        texts = (cell and cell.decode(errors="backslashreplace") for cell in column.to_pylist())
        return pa.array(texts, pa.string())
    if types.is_time(kind) or kind in (pa.null(), pa.large_string(), pa.string_view()):
        return column.cast(pa.string())
    return column

"""Stream a study's source as Arrow batches. Text stays text here; SQL gives it types."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.errors import StudyError
from upliftdb.loading.files import open_source
from upliftdb.loading.header import Wanted
from upliftdb.loading.table import RawTable

__all__ = ["ORIGIN", "load", "open_source"]

MAX_CELL_BYTES = 100_000
# The columns that say where each row came from. Only the last row has a note on the reading.
ORIGIN = {
    "_uplift_row": pa.int64(),
    "_uplift_line": pa.int64(),
    "_uplift_decimal": pa.string(),
    "_uplift_note": pa.string(),
}


def load(table: RawTable, wanted: Wanted) -> pa.RecordBatchReader:
    """The wanted columns under the study's names for them, and where each row came from."""
    positions = wanted.locate(table.schema.names, table.label)
    fields = [pa.field(name, table.schema.field(at).type) for name, at in positions.items()]
    clocks = [
        f.name for f in fields if pa.types.is_timestamp(f.type) and f.name not in wanted.instants
    ]
    fields = [f.with_type(pa.timestamp("us")) if f.name in clocks else f for f in fields]
    for field in fields:
        if pa.types.is_nested(field.type):
            raise StudyError(f"Column '{field.name}' holds {field.type}; flatten it first.")
    schema = pa.schema([*fields, *ORIGIN.items()])

    def batches() -> Iterator[pa.RecordBatch]:
        count, held = 0, None
        for lines, columns in table.read(list(positions.values())):
            if not len(lines):
                continue
            if held is not None:
                yield held
            for name, column in zip(positions, columns, strict=True):
                _refuse_huge_cell(column, name, lines, table.label)
            columns = [
                pc.local_timestamp(c) if n in clocks else c
                for n, c in zip(positions, columns, strict=True)
            ]
            rows = np.arange(count + 1, count + len(lines) + 1)
            count += len(lines)
            decimal = pa.repeat(pa.scalar(table.decimal, pa.string()), len(lines))
            no_note = pa.nulls(len(lines), pa.string())
            held = pa.record_batch([*columns, rows, lines, decimal, no_note], schema=schema)
        if held is None:
            raise StudyError(f"{table.label} has a header but no rows.")
        notes = pa.concat_arrays([held[-1][1:], pa.array([table.note(count)])])
        yield held.set_column(len(schema) - 1, "_uplift_note", notes)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _refuse_huge_cell(column: pa.Array, name: str, lines: np.ndarray, label: str) -> None:
    if column.type == pa.string():
        at = pc.index(pc.greater(pc.binary_length(column), MAX_CELL_BYTES), True).as_py()
        if at >= 0:
            raise StudyError(
                f"Row {lines[at]} of {label} has a cell of over {MAX_CELL_BYTES:,} bytes in "
                f"'{name}'. Shorten it, or close the quotation mark that it opens."
            )

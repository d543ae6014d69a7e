"""Stream a study's source as Arrow batches. Text stays text here; SQL gives it types."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.errors import StudyError
from upliftdb.loading import stored, text, workbook
from upliftdb.loading.header import Wanted
from upliftdb.loading.table import RawTable
from upliftdb.study.sections import Source

MAX_CELL_BYTES = 100_000


def open_source(source: Source, wanted: Wanted) -> RawTable:
    """Open a source and find its header, reading as little as that takes."""
    file = source.file
    if not file.exists():
        raise StudyError(f"The data file {file} does not exist. Check `source` in the study.")
    try:
        if source.table:
            return stored.open_database_table(file, source.table)
        if file.is_dir() or file.suffix.lower() in (".parquet", ".pq"):
            return stored.open_parquet(file)
        if file.suffix.lower() in workbook.SUFFIXES:
            return workbook.open_workbook(file, source.sheet, wanted)
        return text.open_text(file, source.encoding, wanted)
    except (OSError, EOFError, pa.ArrowException) as error:
        raise StudyError(f"Cannot read {file}: {error}") from None


def load(table: RawTable, wanted: Wanted) -> pa.RecordBatchReader:
    """The wanted columns under the study's names for them, and where each row came from."""
    positions = wanted.locate(table.schema.names, table.label)
    fields = [pa.field(name, table.schema.field(at).type) for name, at in positions.items()]
    for field in fields:
        if pa.types.is_nested(field.type):
            raise StudyError(f"Column '{field.name}' holds {field.type}; flatten it first.")
    origin = {"_uplift_row": pa.int64(), "_uplift_line": pa.int64(), "_uplift_decimal": pa.string()}
    schema = pa.schema([*fields, *origin.items()])

    def batches() -> Iterator[pa.RecordBatch]:
        count = 0
        for lines, columns in table.read(list(positions.values())):
            for name, column in zip(positions, columns, strict=True):
                _refuse_huge_cell(column, name, lines, table.label)
            rows = np.arange(count + 1, count + len(lines) + 1)
            count += len(lines)
            decimal = pa.repeat(pa.scalar(table.decimal, pa.string()), len(lines))
            yield pa.record_batch([*columns, rows, lines, decimal], schema=schema)
        if count == 0:
            raise StudyError(f"{table.label} has a header but no rows.")

    return pa.RecordBatchReader.from_batches(schema, batches())


def _refuse_huge_cell(column: pa.Array, name: str, lines: np.ndarray, label: str) -> None:
    if column.type in (pa.string(), pa.large_string()):
        at = pc.index(pc.greater(pc.binary_length(column), MAX_CELL_BYTES), True).as_py()
        if at >= 0:
            raise StudyError(
                f"Row {lines[at]} of {label} has a cell of over {MAX_CELL_BYTES:,} bytes in "
                f"'{name}'. Shorten it, or close the quotation mark that it opens."
            )

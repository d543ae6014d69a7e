"""A sheet of a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from upliftdb.errors import StudyError, listing, suggestion
from upliftdb.loading.header import ROWS_SEARCHED, Wanted
from upliftdb.loading.table import Chunk, RawTable, text_schema, typed_cells

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def open_workbook(file: Path, sheet: str | None, wanted: Wanted) -> RawTable:
    """Open the named sheet, or the only one that has the study's columns."""
    try:
        book = CalamineWorkbook.from_path(file)
        if sheet is not None and sheet not in book.sheet_names:
            hint = suggestion(sheet, book.sheet_names) or f" It has {listing(book.sheet_names)}."
            raise StudyError(f"source.sheet is '{sheet}', which is not in {file.name}.{hint}")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in ([sheet] if sheet else book.sheet_names)
        }
    except CalamineError as error:
        raise StudyError(f"Cannot read {file} as a workbook: {error}.") from None

    headers = {}
    for name, rows in sheets.items():
        if head := [[_text(cell) for cell in row] for row in rows[:ROWS_SEARCHED]]:
            at = wanted.header_row(head)
            headers[name] = at, head[at]
    if not headers:
        raise StudyError(f"{file} is empty.")
    likeness = {name: wanted.likeness(header) for name, (_, header) in headers.items()}
    complete = [name for name in headers if likeness[name][0] == len(wanted.required)]
    if len(complete) > 1:
        raise StudyError(
            f"The sheets {listing(complete)} of {file.name} could each hold the data. "
            "Name one in source.sheet."
        )
    name = max(likeness, key=likeness.__getitem__)
    at, header = headers[name]

    def read(positions: list[int]) -> Iterator[Chunk]:
        if body := sheets[name][at + 1 :]:
            columns = [
                pa.array(map(_text, cells), pa.string()) for cells in zip(*body, strict=True)
            ]
            yield typed_cells(np.arange(len(body)) + at + 2, columns, positions)

    return RawTable(f"sheet '{name}' of {file.name}", text_schema(header), read)


def _text(cell: object) -> str:
    """A cell as it reads on screen: spreadsheets store whole numbers as floats."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)

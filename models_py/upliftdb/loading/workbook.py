"""A sheet of a spreadsheet."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from upliftdb.errors import StudyError, listing, suggestion
from upliftdb.loading.cells import unit_rows
from upliftdb.loading.header import ROWS_SEARCHED, Wanted
from upliftdb.loading.table import Chunk, File, RawTable, text_schema
from upliftdb.study.sections import Source

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# The rows whose formats and formulas are looked at, which is slow.
_ROWS_STYLED = 500
# A number format that pads with zeros or adds a prefix, such as 0000000, 000\-0000 or "C"0.
_PADDED = re.compile(
    r'(?=.*0.*[0#]|["\\][A-Za-z])(?:"[^"0]*"|\\[^0]|[- ])*0(?:(?:\\?[- ]|[0#])*[0#])?'
)

Rows = list[list[Any]]


def open_workbook(file: File, source: Source, wanted: Wanted) -> RawTable:
    """Open the named sheet, or the only visible one that has the study's columns."""
    content = file.read_bytes()
    sheets = _read_sheets(content, file, source.sheet)
    name, at, header = _choose(sheets, file, source.columns, wanted)
    label, body = f"sheet '{name}' of {file.name}", sheets[name][at + 1 :]
    cells = list(zip(*body, strict=True))
    if source.columns and len(cells) != len(header):
        raise StudyError(f"{label} has {len(cells)} columns, and source.columns {len(header)}.")
    skipped = Counter({"lines above the header": max(at, 0)})
    schema = text_schema(header)
    for position, column in enumerate(cells):
        # True decimals stay numbers, so that no decimal mark has to be found for them.
        if set(map(type, column)) <= {float, type(None)} and any(c and c % 1 for c in column):
            schema = schema.set(position, schema.field(position).with_type(pa.float64()))

    def read(positions: list[int]) -> Iterator[Chunk]:
        if not body:
            return
        formats = dict.fromkeys(range(len(cells)), "")
        if file.suffix.lower() in (".xlsx", ".xlsm"):
            for position, styled in _styled_cells(content, name, at + 2, positions).items():
                _refuse_uncalculated(styled, cells[position], at + 2, label)
                formats[position] = _padding(styled)
        texts = [
            pa.array((_text(cell, formats[position]) for cell in column), pa.string())
            for position, column in enumerate(cells)
        ]
        lines, found = unit_rows((np.arange(len(body)) + at + 2, texts), header, positions, skipped)
        for place, position in enumerate(positions):
            if schema.field(position).type == pa.float64():
                known = pc.if_else(pc.equal(found[place], ""), None, found[place])
                found[place] = known.cast(pa.float64())
        yield lines, found

    return RawTable(label, schema, read, skipped=skipped)


def _read_sheets(content: bytes, file: File, sheet: str | None) -> dict[str, Rows]:
    is_ods = file.suffix.lower() == ".ods"
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            hint = suggestion(sheet, book.sheet_names) or f" It has {listing(book.sheet_names)}."
            raise StudyError(f"source.sheet is '{sheet}', which is not in {file.name}.{hint}")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {}
        for name in [sheet] if sheet else visible:
            found = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            sheets[name] = found.to_python(False, preserve_errors=True, empty_as_none=True)
            for (top, left), (bottom, _) in [] if is_ods else found.merged_cell_ranges:
                # A cell that is merged downwards belongs to each row that it spans.
                for row in sheets[name][top + 1 : bottom + 1]:
                    row[left : left + 1] = sheets[name][top][left : left + 1]
    except CalamineError as error:
        raise StudyError(
            f"Cannot read {file} as a workbook ({error}). It may have a password, or be text or "
            "a web page (HTML) under a workbook's name. Open it, and save it as .xlsx or .csv."
        ) from None
    if is_ods:
        xml = zipfile.ZipFile(io.BytesIO(content)).read("content.xml")
        if re.search(rb'number-rows-spanned="(?!1")', xml):
            raise StudyError(f"{file.name} has cells merged across rows. Save it as .xlsx.")
    return sheets


def _choose(
    sheets: dict[str, Rows], file: File, names: list[str], wanted: Wanted
) -> tuple[str, int, list[str]]:
    """The sheet, the position of its header (-1 if `names` stand in for it), and the header."""
    headers = {}
    for name, rows in sheets.items():
        if head := [[_text(cell) for cell in row] for row in rows[:ROWS_SEARCHED]]:
            at = wanted.header_row(head)
            headers[name] = (-1, names) if names else (at, head[at])
    if not headers:
        raise StudyError(f"{file} is empty.")
    likeness = {name: wanted.likeness(header) for name, (_, header) in headers.items()}
    complete = [name for name in headers if likeness[name][0] == len(wanted.required)]
    if len(complete) > 1:
        raise StudyError(
            f"The sheets {listing(complete)} of {file.name} could each hold the data. "
            "Name one in source.sheet, or with --sheet."
        )
    name = max(likeness, key=likeness.__getitem__)
    return name, *headers[name]


def _styled_cells(
    content: bytes, sheet: str, first_row: int, positions: list[int]
) -> dict[int, list[Any]]:
    """The first cells of some columns, with the formulas and formats that calamine leaves out."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
        rows = list(
            book[sheet].iter_rows(first_row, first_row + _ROWS_STYLED, 1, max(positions) + 1)
        )
    return {position: [row[position] for row in rows] for position in positions}


def _refuse_uncalculated(styled: list[Any], values: tuple, first_row: int, label: str) -> None:
    """A program that writes formulas stores nothing for them, or a 0 for every one."""
    formulas = [cell for cell in styled[: len(values)] if cell.data_type == "f"]
    stored = [values[cell.row - first_row] for cell in formulas]
    if None in stored or (len(stored) > 9 and not any(values) and "" not in stored):
        raise StudyError(
            f"Cell {formulas[stored.index(None) if None in stored else 0].coordinate} of {label} "
            "has a formula that was never calculated. Open the file in a spreadsheet, and save it."
        )


def _padding(styled: list[Any]) -> str:
    numbers = [cell for cell in styled if cell.value is not None and cell.data_type == "n"]
    # The first section is for positive numbers, and _x only leaves room.
    formats = [re.sub(r"_.|;.*", "", cell.number_format) for cell in numbers]
    padded = next(filter(_PADDED.fullmatch, formats), "")
    # The last number may be a total.
    if padded and len(set(formats[:-1])) > 1:
        raise StudyError(
            f"Cell {numbers[formats.index(padded)].coordinate} is shown with leading zeros, and others "
            "in its column have another format. Give them all one format, or make them text."
        )
    return re.sub(r'["\\]', "", padded).replace("#", "0")


def _text(cell: object, padding: str = "") -> str:
    """A cell as it reads on screen, where that is its meaning. Whole numbers are stored as floats."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) >= 1e15:
        # Spreadsheets keep 15 digits, so this must not pass for an id.
        return f"{cell:.15E}"
    if isinstance(cell, float) and cell.is_integer():
        if not padding:
            return str(int(cell))
        # The first 0 takes any digits that the others have no room for.
        rest = padding.count("0") - 1
        digits = str(int(cell)).zfill(rest + 1)
        cut = len(digits) - rest
        return "".join(map(str.__add__, padding.split("0"), [digits[:cut], *digits[cut:], ""]))
    if isinstance(cell, CellError):
        return cell.value
    return "" if cell is None else str(cell)

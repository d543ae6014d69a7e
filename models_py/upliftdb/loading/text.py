"""Delimited text, plain or compressed."""

from __future__ import annotations

import csv
import io
import itertools
from collections.abc import Iterator
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from upliftdb.errors import StudyError
from upliftdb.loading.header import ROWS_SEARCHED, Wanted
from upliftdb.loading.table import Chunk, RawTable, text_schema, typed_cells

SEPARATORS = ",;\t|"
_BYTES_EXAMINED = 64 << 20
_HEAD_BYTES = 1 << 20


def detect_encoding(content: bytes) -> str:
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def open_text(file: Path, encoding: str | None, wanted: Wanted) -> RawTable:
    with pa.input_stream(file) as stream:
        start = stream.read(_BYTES_EXAMINED)
    encoding = encoding or detect_encoding(start)
    head = start[:_HEAD_BYTES].decode(encoding, errors="replace").lstrip("\ufeff")
    if not head.strip():
        raise StudyError(f"{file} is empty.")
    if "\0" in head:
        raise StudyError(f"{file} is not {encoding} text. Check its ending and source.encoding.")
    separator, header, header_line, lines_above = _find_header(head, wanted)

    def read(positions: list[int]) -> Iterator[Chunk]:
        try:
            layout = separator, len(header), header_line, lines_above
            for lines, columns in _chunks(file, encoding, *layout):
                yield typed_cells(lines, columns, positions)
        except (pa.ArrowInvalid, UnicodeError, OSError) as error:
            raise StudyError(
                f"Cannot read {file.name} as {encoding} text ({str(error)[:200]}). "
                "If it has another encoding, set source.encoding."
            ) from None

    return RawTable(file.name, text_schema(header), read, "." if separator == "," else None)


def _find_header(head: str, wanted: Wanted) -> tuple[str, list[str], int, int]:
    """The separator and row that best fit the study's names, and the records and lines used up."""
    candidates = []
    csv.field_size_limit(max(csv.field_size_limit(), _HEAD_BYTES))
    for separator in SEPARATORS:
        reader = csv.reader(
            io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True
        )
        for record, row in enumerate(itertools.islice(reader, ROWS_SEARCHED), start=1):
            candidates.append((separator, row, record, reader.line_num))
    return candidates[wanted.header_row([row for _, row, _, _ in candidates])]


def _chunks(
    file: Path, encoding: str, separator: str, width: int, header_line: int, lines_above: int
) -> Iterator[Chunk]:
    names = [str(position) for position in range(width)]
    blank: list[int] = []
    misfits: list[pyarrow.csv.InvalidRow] = []

    def on_misfit(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f' \t"\x1a{separator}'):
            misfits.append(row)
        else:
            blank.append(row.number - lines_above)
        return "skip"

    reader = pyarrow.csv.open_csv(
        pa.input_stream(file),
        pyarrow.csv.ReadOptions(
            column_names=names,
            skip_rows=lines_above,
            encoding=encoding,
            block_size=8 << 20,
            use_threads=False,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_misfit,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    count = 0
    for batch in itertools.chain(reader, [None]):
        if misfits:
            row = misfits[0]
            raise StudyError(
                f"Row {row.number - lines_above + header_line} of {file.name} has "
                f"{row.actual_columns} cells where the header has {width}: {row.text[:80]!r}. "
                f"Remove the row, or put quotes round a value that holds {separator!r}."
            )
        if batch is not None:
            records = np.arange(count + 1, count + len(batch) + 1)
            count += len(batch)
            records += np.searchsorted(blank - np.arange(len(blank)), records, side="right")
            _refuse_swallowed_rows(batch.columns[-1], records + header_line, separator, width, file)
            yield records + header_line, batch.columns


def _refuse_swallowed_rows(
    last: pa.Array, lines: np.ndarray, separator: str, width: int, file: Path
) -> None:
    """A quotation mark left open in the last column takes in the rows below, and breaks no count."""
    cell = f"[^{separator}\\r\\n]*"
    whole_row = f"[\\r\\n](?:{cell}[{separator}]){{{min(width, 500) - 1}}}"
    at = pc.index(pc.match_substring_regex(last, whole_row), True).as_py()
    if at >= 0 and width > 2:
        raise StudyError(
            f"Row {lines[at]} of {file.name} has a cell that seems to hold further rows. "
            "Close the quotation mark that it opens, or remove its line breaks."
        )

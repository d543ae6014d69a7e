"""Delimited text, plain or compressed."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from upliftdb.errors import StudyError
from upliftdb.loading.cells import unit_rows
from upliftdb.loading.header import ROWS_SEARCHED, Wanted
from upliftdb.loading.table import Chunk, File, RawTable, text_schema
from upliftdb.study.sections import Source

COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_BYTES_EXAMINED = 64 << 20
_HEAD_BYTES = 1 << 20
# What a database's command line prints under a result.
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    # The cells of a row. They may be more or fewer than the header's, by empty ones at the end.
    width: int
    # The records down to the header, and the lines that they take.
    records_above: int
    lines_above: int


def detect_encoding(content: bytes) -> str:
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def byte_stream(file: File) -> pa.NativeFile:
    return pa.input_stream(file.open("rb"), compression=COMPRESSIONS.get(file.suffix.lower()))


def open_text(file: File, source: Source, wanted: Wanted) -> RawTable:
    with byte_stream(file) as stream:
        start = stream.read(_BYTES_EXAMINED)
    encoding = source.encoding or detect_encoding(start)
    head = start[:_HEAD_BYTES].decode(encoding, errors="replace").lstrip("\ufeff")
    if not head.strip():
        raise StudyError(f"{file} is empty.")
    if "\0" in head:
        raise StudyError(f"{file} is not {encoding} text. Check its ending and source.encoding.")
    layout = _layout(head, source.columns, wanted)
    skipped = Counter({"lines above the header": max(layout.records_above - 1, 0)})

    def read(positions: list[int]) -> Iterator[Chunk]:
        try:
            for chunk in _chunks(file, encoding, layout, skipped):
                _refuse_swallowed_rows(chunk, layout.separator, file)
                _refuse_unnamed_cells(chunk, len(layout.header), file)
                yield unit_rows(chunk, layout.header, positions, skipped)
        except (pa.ArrowInvalid, UnicodeError, OSError) as error:
            raise StudyError(
                f"Cannot read {file.name} as {encoding} text ({str(error)[:200]}). "
                "If it has another encoding, set source.encoding."
            ) from None

    return RawTable(
        file.name,
        text_schema(layout.header),
        read,
        "." if layout.separator == "," else None,
        f"{encoding} text with {_SEPARATORS[layout.separator]} between cells",
        skipped,
    )


def _layout(head: str, names: list[str], wanted: Wanted) -> _Layout:
    """The separator and the row that best fit the study's names, or else the given `names`."""
    csv.field_size_limit(max(csv.field_size_limit(), _HEAD_BYTES))
    readings = {}
    for separator in _SEPARATORS:
        reader = csv.reader(
            io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True
        )
        readings[separator] = [(row, reader.line_num) for row in itertools.islice(reader, 200)]
    if names:
        # A decimal comma can split a row as often as its separator does, and never the reverse.
        fits = {s: sum(len(row) == len(names) for row, _ in rows) for s, rows in readings.items()}
        separator = max(reversed(fits), key=fits.__getitem__) if any(fits.values()) else ","
        return _Layout(separator, names, len(names), 0, 0)

    places = [(s, at) for s, rows in readings.items() for at in range(len(rows[:ROWS_SEARCHED]))]
    separator, at = places[wanted.header_row([readings[s][at][0] for s, at in places])]
    header, lines_above = readings[separator][at]
    body = [row for row, _ in readings[separator][at + 1 :] if any(row)]
    width = Counter(map(len, body)).most_common(1)[0][0] if body else len(header)
    if any(header[width:]) or any(any(row[len(header) :]) for row in body):
        width = len(header)
    return _Layout(separator, header[:width], width, at + 1, lines_above)


def _chunks(file: File, encoding: str, layout: _Layout, skipped: Counter[str]) -> Iterator[Chunk]:
    names = [str(position) for position in range(layout.width)]
    passed: list[int] = []
    misfits: list[pyarrow.csv.InvalidRow] = []

    def on_misfit(row: pyarrow.csv.InvalidRow) -> str:
        text = row.text.strip(f' \t"\x1a{layout.separator}')
        if text and not _ROW_COUNT.fullmatch(text):
            misfits.append(row)
        else:
            passed.append(row.number - layout.lines_above)
            skipped["totals" if text else "empty lines"] += 1
        return "skip"

    with byte_stream(file) as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=layout.lines_above,
                encoding=encoding,
                block_size=8 << 20,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_misfit,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        count = 0
        for batch in itertools.chain(reader, [None]):
            if misfits:
                raise StudyError(_explain_misfits(misfits, layout, file))
            if batch is not None and len(batch):
                records = np.arange(count + 1, count + len(batch) + 1)
                count += len(batch)
                records += np.searchsorted(passed - np.arange(len(passed)), records, side="right")
                yield records + layout.records_above, batch.columns


def _explain_misfits(misfits: list[pyarrow.csv.InvalidRow], layout: _Layout, file: File) -> str:
    row = misfits[0]
    number, extra = row.number - layout.lines_above, row.actual_columns - layout.width
    if not layout.records_above:
        remedy = "Correct the row, or source.columns."
    elif row.text.count('"') % 2 or "\n" in row.text:
        remedy = "Close or remove the quotation mark that it opens."
    elif extra < 0:
        remedy = "Remove the row if it is a note or a total, or else add its missing cells."
    elif number == 1 and extra == 1 and len(misfits) > 9:
        remedy = (
            "If the rows start with R's row names, give that column a name in the header. "
            f"Otherwise put quotes round the values that hold {layout.separator!r}."
        )
    else:
        remedy = f"Remove the row, or put quotes round a value that holds {layout.separator!r}."
    return (
        f"Row {number + layout.records_above} of {file.name} has {row.actual_columns} cells where "
        f"the {'header has' if layout.records_above else 'names are'} {layout.width}: "
        f"{row.text[:80]!r}. {remedy}"
    )


def _refuse_unnamed_cells(chunk: Chunk, n_named: int, file: File) -> None:
    lines, columns = chunk
    for column in columns[n_named:]:
        if (at := pc.index(pc.not_equal(pc.utf8_trim_whitespace(column), ""), True).as_py()) >= 0:
            raise StudyError(
                f"Row {lines[at]} of {file.name} has more cells than the header's {n_named}. "
                "Put quotes round a value that holds the separator."
            )


def _refuse_swallowed_rows(chunk: Chunk, separator: str, file: File) -> None:
    """A stray quotation mark takes in the rows below it, and may leave every count right."""
    lines, columns = chunk
    for position, column in enumerate(columns):
        if not any(mark in column.buffers()[2].to_pybytes() for mark in (b"\n", b"\r")):
            continue
        is_suspect = pc.match_substring_regex(
            column, f"(?s)[\r\n].*[{separator}]|[{separator}].*[\r\n]"
        )
        for at in np.flatnonzero(is_suspect.to_numpy(zero_copy_only=False)):
            row = [each[at].as_py() for each in columns]
            if _holds_rows(row, position, separator):
                raise StudyError(
                    f"Row {lines[at]} of {file.name} has a cell that seems to hold further rows. "
                    "Close or remove the quotation mark that it opens, or remove its line breaks."
                )


def _holds_rows(row: list[str], position: int, separator: str) -> bool:
    """Whether a cell ends one row and starts another, with digits wherever `row` has them."""
    parts = [line.split(separator) for line in row[position].splitlines() if line.strip()]
    after = row[position + 1 :]
    if len(parts) < 2 or len(parts[0]) <= len(after) or len(parts[1]) <= position:
        return False
    own, others = (
        row[:position] + after,
        parts[1][:position] + parts[0][len(parts[0]) - len(after) :],
    )
    # A short word may be a missing value.
    return all(
        len(other) <= 4 or any(map(str.isdigit, other)) or not any(map(str.isdigit, cell))
        for cell, other in zip(own, others, strict=True)
    )

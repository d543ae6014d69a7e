"""A JSON object on each line. Values are kept as they were written, like the cells of a CSV."""

from __future__ import annotations

import io
import itertools
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from upliftdb.errors import StudyError
from upliftdb.loading.table import Chunk, File, RawTable, text_schema
from upliftdb.loading.text import byte_stream

SUFFIXES = (".jsonl", ".ndjson", ".json")
_ROWS_A_BATCH = 20_000
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def open_json_lines(file: File, encoding: str | None) -> RawTable:
    """The columns are the keys of the first batch of rows."""
    skipped: Counter[str] = Counter()

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        skipped.clear()
        with io.TextIOWrapper(byte_stream(file), encoding or "utf-8-sig") as stream:
            for number, line in enumerate(stream, start=1):
                if line.strip():
                    yield number, _decode(line, number, file)
                else:
                    skipped["empty lines"] += 1

    first = (row for _, row in itertools.islice(objects(), _ROWS_A_BATCH))
    names = list(dict.fromkeys(itertools.chain.from_iterable(first)))
    if not names:
        raise StudyError(f"{file} is empty.")

    def read(positions: list[int]) -> Iterator[Chunk]:
        remaining = objects()
        while batch := list(itertools.islice(remaining, _ROWS_A_BATCH)):
            columns = [[_text(row.get(names[at])) for _, row in batch] for at in positions]
            yield np.array([line for line, _ in batch]), [pa.array(c, pa.string()) for c in columns]

    return RawTable(file.name, text_schema(names), read, ".", "JSON lines", skipped)


def _decode(line: str, number: int, file: File) -> dict[str, Any]:
    try:
        if isinstance(row := _DECODER.decode(line), dict):
            return row
    except json.JSONDecodeError:
        pass
    raise StudyError(
        f"Line {number} of {file.name} is not one whole JSON object. Save the rows as JSON lines, "
        "with an object on each line and no brackets round them."
    )


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return value.strip()
    return None if value is None else json.dumps(value)

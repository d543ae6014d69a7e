"""What every kind of source looks like once it is open."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Each row's number as the user sees it in the source, and the columns that were asked for.
Chunk = tuple[np.ndarray, list[pa.Array]]


@dataclass(frozen=True)
class RawTable:
    label: str
    schema: pa.Schema
    read: Callable[[list[int]], Iterator[Chunk]]
    # The decimal mark that the format implies, for numbers such as 1.234 that fit either.
    decimal: str | None = "."


def text_schema(header: list[str]) -> pa.Schema:
    return pa.schema([(name.strip(), pa.string()) for name in header])


def typed_cells(lines: np.ndarray, columns: list[pa.Array], positions: list[int]) -> Chunk:
    """Trim cells that a person typed, and drop the rows in which they typed nothing."""
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    filled = functools.reduce(pc.or_, (pc.not_equal(column, "") for column in columns))
    kept = [columns[position].filter(filled) for position in positions]
    return lines[filled.to_numpy(zero_copy_only=False)], kept

"""What every kind of source looks like once it is open."""

from __future__ import annotations

import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

# A file on a disk, or inside a zip archive.
File = Path | zipfile.Path
# Each row's number as the user sees it in the source, and the columns that were asked for.
Chunk = tuple[np.ndarray, list[pa.Array]]


@dataclass(frozen=True)
class RawTable:
    label: str
    schema: pa.Schema
    read: Callable[[list[int]], Iterator[Chunk]]
    # The decimal mark that the format suggests, for numbers such as 1.234 that fit either.
    decimal: str | None = "."
    # How the bytes became cells, as in "utf-8 text with commas between cells".
    format: str = ""
    # The lines that are not rows, by kind. Reading adds to it.
    skipped: Counter[str] = field(default_factory=Counter)

    def note(self, n_rows: int) -> str:
        """A sentence that accounts for every line that was read."""
        skipped = ", ".join(f"{kind} ({n:,})" for kind, n in self.skipped.items() if n)
        return (
            f"Read {n_rows:,} rows from {self.label}"
            + (f", as {self.format}." if self.format else ".")
            + (f" Skipped: {skipped}." if skipped else "")
        )


def text_schema(header: Sequence[str]) -> pa.Schema:
    return pa.schema([(name.strip(), pa.string()) for name in header])

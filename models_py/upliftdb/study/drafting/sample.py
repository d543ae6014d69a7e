"""A bounded random sample of a source whose header nobody has named yet."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from upliftdb.errors import StudyError, listing
from upliftdb.loading import open_source
from upliftdb.loading.header import Wanted
from upliftdb.loading.table import RawTable
from upliftdb.study.drafting.column import Column, read_numbers
from upliftdb.study.drafting.vocabulary import OFFER, TREATMENT
from upliftdb.study.sections import Source

_ROWS_KEPT = 200_000
_CELLS_KEPT = 5_000_000
_CELLS_READ = 40_000_000


class AnyHeader(Wanted):
    def header_row(self, rows: Sequence[Sequence[str]]) -> int:
        """The wordiest row may be data, under a header that has a blank or a year for a name."""
        at = super().header_row(rows)
        while at and _continues_table(rows[at - 1], rows[at], rows[at + 1 : at + 20]):
            at -= 1
        return at


def _continues_table(
    above: Sequence[str], row: Sequence[str], below: Sequence[Sequence[str]]
) -> bool:
    if len(above) != len(row) or sum(map(bool, above)) <= len(row) / 2:
        return False
    if any(a and a == b for other in [above, *below] for a, b in zip(row, other, strict=False)):
        return True
    return any(cell[:1].isdigit() for cell in row) and not any(c[:1].isdigit() for c in above)


def read_sample(source: Source) -> tuple[list[Column], bool]:
    """The columns, and whether they hold every row."""
    table = open_source(source, AnyHeader())
    Wanted().locate(table.schema.names, table.label)
    columns, n_read, is_finished = _sample(table, _CELLS_READ)
    # An export that is sorted by arm starts with one arm only.
    if not is_finished and any(c.n_levels == 1 and c.is_called(TREATMENT, OFFER) for c in columns):
        columns, n_read, is_finished = _sample(table, np.inf)
    if all(pa.types.is_string(kind) for kind in table.schema.types):
        _refuse_data_for_header(columns, table.label)
    return columns, is_finished and n_read == len(columns[0].codes)


def _sample(table: RawTable, most_cells: float) -> tuple[list[Column], int, bool]:
    names = {
        at: field.name
        for at, field in enumerate(table.schema)
        if field.name and not pa.types.is_nested(field.type)
    }
    if not names:
        raise StudyError(f"{table.label} has no named column of numbers or text.")
    size = min(_ROWS_KEPT, _CELLS_KEPT // len(names))
    rng = np.random.default_rng(0)
    # Each row draws a number and the lowest draws stay, so that every row read has one chance.
    batches, draws, limit, n_read, is_finished = [], np.empty(0), 1.0, 0, True
    for lines, arrays in table.read(list(names)):
        if n_read * len(names) > most_cells:
            is_finished = False
            break
        n_read += len(lines)
        new = rng.random(len(lines))
        batches.append(pa.record_batch(arrays, names=list(map(str, names))).filter(new < limit))
        draws = np.append(draws, new[new < limit])
        if len(draws) > size:
            limit = np.partition(draws, size)[size]
            batches, draws = (
                [pa.concat_batches(batches).filter(draws < limit)],
                draws[draws < limit],
            )
    if n_read == 0:
        raise StudyError(f"{table.label} has a header but no rows.")
    kept = zip(names.items(), pa.concat_batches(batches).columns, strict=True)
    return [Column(name, at, values) for (at, name), values in kept], n_read, is_finished


def _refuse_data_for_header(columns: list[Column], label: str) -> None:
    numbers, is_nothing = read_numbers(pa.array([column.name.lower() for column in columns]))
    is_numeric = np.array([column.is_numeric for column in columns])
    is_number = np.isfinite(numbers) & [any(map(str.isdigit, column.name)) for column in columns]
    is_label = ~is_number & [_is_own_label(column) for column in columns]
    n_names = np.sum(is_numeric & ~(is_number | is_label | is_nothing))
    n_numbers, n_labels = np.sum(is_numeric & is_number), np.sum(is_label)
    if n_numbers + n_labels > n_names and (n_labels or not n_names):
        raise StudyError(
            f"{label} seems to have no header: where the names should be, it has the values "
            f"{listing((column.name for column in columns), 6)}. Add a first row that names "
            "each column, or give the names with --columns."
        )


def _is_own_label(column: Column) -> bool:
    """Often, that is: exports that were pasted together repeat their header once each."""
    if column.n_levels > 50 or column.name not in column.labels:
        return False
    return bool(np.mean(column.codes == column.labels.index(column.name) + 1) > 0.01)

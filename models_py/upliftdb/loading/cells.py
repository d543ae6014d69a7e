"""Cells that a person typed or a spreadsheet wrote, and the rows of them that are not units."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.loading.table import Chunk

_WORD = (
    r"(?:grand |sub[- ]?)?total(?:s|e)?|sum|summe|gesamt(?:ergebnis)?|zwischensumme|totaal"
    r"|итого|合計|小計|総計|集計|合计|小计|总计|합계"
)
_LABEL = re.compile(rf"(?:{_WORD})\b\W*(.*)|(.*?)\W*\b(?:{_WORD})\W*", re.IGNORECASE)
# Quotes that the CSV reader leaves: after a space, or as Excel is told that ="007" is text.
_QUOTED = r'^(?:\s+|=)"((?s:.*))"\s*$'


def unit_rows(
    chunk: Chunk, header: Sequence[str], positions: list[int], skipped: Counter[str]
) -> Chunk:
    """The trimmed columns at `positions`, less empty rows, repeats of the header, and totals."""
    lines, raw = chunk
    columns = [pc.utf8_trim_whitespace(column) for column in raw]
    is_blank = np.array([pc.binary_length(column).to_numpy() == 0 for column in columns])
    is_empty = np.asarray(is_blank.all(axis=0))
    names = (pc.equal(each, name.strip()) for each, name in zip(columns[:3], header, strict=False))
    is_header = functools.reduce(pc.and_, names).to_numpy(zero_copy_only=False) & ~is_empty
    is_total = _totals(columns, is_blank, is_empty)
    kinds = {"empty lines": is_empty, "repeats of the header": is_header, "totals": is_total}
    skipped.update({kind: int(rows.sum()) for kind, rows in kinds.items()})
    is_unit = ~(is_empty | is_header | is_total)
    return lines[is_unit], [_unquoted(raw[at], columns[at]).filter(is_unit) for at in positions]


def _unquoted(raw: pa.Array, trimmed: pa.Array) -> pa.Array:
    if not pc.any(pc.ends_with(trimmed, '"')).as_py():
        return trimmed
    inside = pc.replace_substring(pc.replace_substring_regex(raw, _QUOTED, r"\1"), '""', '"')
    return pc.if_else(
        pc.match_substring_regex(raw, _QUOTED), pc.utf8_trim_whitespace(inside), trimmed
    )


def _totals(columns: list[pa.Array], is_blank: np.ndarray, is_empty: np.ndarray) -> np.ndarray:
    """A total has a label such as 'Total' or 'North total', and comes last or lacks what units have."""
    rows = np.flatnonzero(~is_empty)
    is_seldom_blank = is_blank[:, rows].sum(axis=1) <= max(3, len(rows) / 20)
    is_suspect = is_blank[is_seldom_blank].any(axis=0) & ~is_empty
    is_suspect[rows[-1:]] = True
    suspects, is_total = np.flatnonzero(is_suspect), np.zeros(len(is_empty), bool)

    @functools.cache
    def is_a_value(text: str) -> bool:
        return any(pc.index(each, text).as_py() >= 0 for each in columns)

    for column in columns:
        labelled = suspects[_has_word(column.take(suspects))]
        # Where ordinary rows have the word too, it is the name of a plan or a brand.
        if len(labelled) and not _has_word(column.filter(~is_suspect)).any():
            for row in labelled:
                if label := _LABEL.fullmatch(column[row].as_py()):
                    group = label[1] or label[2]
                    is_total[row] |= not group or is_a_value(group)
    return is_total


def _has_word(column: pa.Array) -> np.ndarray:
    pattern = rf"(?:^|\PL)(?:{_WORD})(?:$|\PL)"
    return pc.match_substring_regex(column, pattern, ignore_case=True).to_numpy(False)

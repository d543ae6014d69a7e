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
    r"(?:grand |sub[- ]?)?total[set]?|sum|average|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?"
    r"|totaal|итого|合計|小計|総計|集計|合计|小计|总计|합계"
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
    is_header = pc.equal(columns[0], header[0].strip()).to_numpy(zero_copy_only=False) & ~is_empty
    for row in np.flatnonzero(is_header):
        pairs = zip(columns, header, strict=False)
        is_header[row] = all(column[row].as_py() == name.strip() for column, name in pairs)
    is_total = _totals(columns, is_blank, is_empty)
    kinds = {"empty lines": is_empty, "repeats of the header": is_header, "totals": is_total}
    skipped.update({kind: int(rows.sum()) for kind, rows in kinds.items()})
    is_unit = ~(is_empty | is_header | is_total)
    wanted = [_unquoted(raw[at], columns[at]) for at in positions]
    return lines[is_unit], wanted if is_unit.all() else [each.filter(is_unit) for each in wanted]


def _unquoted(raw: pa.Array, trimmed: pa.Array) -> pa.Array:
    if not pc.any(pc.ends_with(trimmed, '"')).as_py():
        return trimmed
    inside = pc.replace_substring(pc.replace_substring_regex(raw, _QUOTED, r"\1"), '""', '"')
    return pc.if_else(
        pc.match_substring_regex(raw, _QUOTED), pc.utf8_trim_whitespace(inside), trimmed
    )


def _totals(columns: list[pa.Array], is_blank: np.ndarray, is_empty: np.ndarray) -> np.ndarray:
    """A total has a label such as 'Total' or 'North total' in its first cell, or leaves that blank.

    So that a plan or a firm of that name is none, it also has more blanks than units do, or its
    label stands among ids that have digits.
    """
    is_total = np.zeros(len(is_empty), bool)
    is_first = _has_word(columns[0])
    lacks_first = is_blank[0] & ~is_empty
    if not (is_first.any() or lacks_first.any()):
        return is_total
    blanks = is_blank.sum(axis=0) - np.median(is_blank.sum(axis=0)[~is_empty])
    has_digit = pc.match_substring_regex(columns[0], r"\d").to_numpy(zero_copy_only=False)
    others = has_digit[~is_first & ~is_blank[0]]
    among_ids = len(others) > 0 and others.mean() > 0.6
    is_total[is_first & ~has_digit & among_ids] = True

    @functools.cache
    def is_a_value(text: str) -> bool:
        return any(pc.index(each, text).as_py() >= 0 for each in columns)

    for position, column in enumerate(columns):
        suspects = np.flatnonzero(
            lacks_first & (blanks > 1) if position else is_first & (blanks > 0)
        )
        for row in suspects[_has_word(column.take(suspects))]:
            if label := _LABEL.fullmatch(column[row].as_py()):
                group = label[1] or label[2]
                is_total[row] |= is_a_value(group) if group else position > 0 or blanks[row] > 1
    return is_total


def _has_word(column: pa.Array) -> np.ndarray:
    pattern = rf"(?:^|\PL)(?:{_WORD})(?:$|\PL)"
    return pc.match_substring_regex(column, pattern, ignore_case=True).to_numpy(False)

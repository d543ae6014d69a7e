"""A sampled column, read roughly: well enough to guess its role, which a run then checks."""

from __future__ import annotations

import contextlib
import re
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.study.drafting.vocabulary import words

_MISSING = pa.array(["", "na", "n/a", "#n/a", "null", "(null)", "nan", "<na>", "\\n", "(blank)"])
_NO_NUMBER = pa.array(["none", "nil", "missing", "-", "--", ".", "?"])
_DATE = r"^(?P<day>\d{1,4}[-/.](?:\d{1,2}|[a-z]{3})[-/.]\d{2,4}|\d{4}[-/.]\d{1,2}[-/.]\d)(?:$|[ t])"
_AS_NUMBER = {
    r"^(yes|true|y|t|はい|是)$": "1",
    r"^(no|false|n|f|いいえ|否)$": "0",
    r"^(.*?)\.?(\d*),(\d{1,2}|\d{4,})(\D*)$": r"\1\2.\3\4",
    r"[$€£¥￥₹円元%,()\s\x{a0}]|usd|eur|gbp": "",
}
_BANDS = 10


class Column:
    def __init__(self, name: str, position: int, values: pa.Array) -> None:
        self.name, self.position, self.words = name, position, words(name)
        self._text = pc.utf8_trim_whitespace(values.cast(pa.string()))
        keys = pc.utf8_lower(self._text)
        encoded = pc.if_else(pc.is_in(keys, _MISSING), None, keys).dictionary_encode()
        self._keys = encoded.dictionary
        self.n_levels = len(self._keys)
        # Each row's level; 0 is a blank.
        self.codes: np.ndarray = encoded.indices.fill_null(-1).to_numpy() + 1
        self.blank_share = float(np.mean(self.codes == 0))
        by_level, no_number = read_numbers(self._keys)
        self.numbers: np.ndarray = np.append(np.nan, by_level)[self.codes]
        n_numbers = np.isfinite(self.numbers).sum()
        n_words = np.append(False, np.isnan(by_level) & ~no_number)[self.codes].sum()
        # F beside M, or T beside C, is a label; so are Yes and No beside Unknown.
        is_label = n_words and np.isin(by_level[np.isfinite(by_level)], (0, 1)).all()
        self.is_numeric = bool(n_numbers > n_words and not is_label)
        self.is_mixed = bool(n_numbers > n_words > 0 and np.isfinite(by_level).sum() > 1)

    def is_called(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.search(self.words) for pattern in patterns)

    @cached_property
    def labels(self) -> list[str]:
        """The levels in the order of their codes, as first spelled."""
        codes, rows = np.unique(self.codes, return_index=True)
        return list(self._text.take(rows[codes > 0]).to_pylist())

    def labels_like(self, pattern: re.Pattern[str]) -> list[str]:
        return [label for label in self.labels if pattern.search(words(label))]

    @cached_property
    def is_yes_or_no(self) -> bool:
        return self.is_numeric and bool(np.isin(self.numbers[self.codes > 0], (0, 1)).all())

    @property
    def is_unique(self) -> bool:
        return self.n_levels == len(self.codes)

    @cached_property
    def is_date(self) -> bool:
        return not self.is_numeric and self._days.null_count < self.n_levels / 2

    @cached_property
    def _days(self) -> pa.Array:
        return pc.struct_field(pc.extract_regex(self._keys, _DATE), "day")

    @cached_property
    def bands(self) -> np.ndarray:
        """Codes for tables: numbers and dates in tenths, and anything else by level."""
        if self.is_date and self.n_levels > 3 * _BANDS:
            days = pd.to_datetime(self._days.to_pandas(), format="mixed", errors="coerce")
            values = np.append(np.nan, (days - days.min()).dt.days)[self.codes]
        elif self.is_numeric and self.n_levels > _BANDS:
            values = self.numbers
        else:
            return self.codes
        known = np.sort(values[np.isfinite(values)])
        cuts = known[np.arange(_BANDS) * len(known) // _BANDS] if len(known) else known
        return np.where(np.isfinite(values), np.searchsorted(cuts, values) + 1, 0)


def read_numbers(keys: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Lower-case cells as numbers or NaN, and which of them stand for no number at all."""
    with contextlib.suppress(pa.ArrowInvalid):
        return keys.cast(pa.float64()).to_numpy(), np.zeros(len(keys), bool)
    is_nothing = pc.or_(pc.is_in(keys, _NO_NUMBER), pc.is_in(keys, _MISSING))
    for pattern, replacement in _AS_NUMBER.items():
        keys = pc.replace_substring_regex(keys, pattern, replacement)
    is_number = pc.match_substring_regex(keys, r"^-?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$")
    numbers = pc.if_else(is_number, keys, "nan").cast(pa.float64())
    return numbers.to_numpy(), is_nothing.to_numpy(zero_copy_only=False)

"""`uplift init`: a draft study from a data file, for the user to check."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import stats

from upliftdb.engines.database import quote
from upliftdb.errors import StudyError
from upliftdb.loading import open_source
from upliftdb.loading.header import Wanted
from upliftdb.study.sections import Source

_ROWS = 100_000
_CONTROL = re.compile(
    r"^(control|ctrl|hold.?out|placebo|untreated|baseline|none|no|not|対照|对照|コントロール)(\b|_|群|组)",
    re.I,
)
_OFF = re.compile(r"^(0|0\.0|false|no|n|off|a|c)$", re.I)
_TREATMENT = re.compile(
    r"treat|^arm$|variant|experiment|promo|coupon|offer|campaign|group|segment|version|exposed|message|"
    r"contacted|called|call$|mailed|discount|施策|群",
    re.I,
)
_OUTCOME = re.compile(
    r"outcome|^y$|target|conver|purchas|bought|visit|spend|revenue|sales|churn|retention|respon|click|order|"
    r"voted|renew|cancel|購入|购买",
    re.I,
)
_EARLIER = re.compile(
    r"past|prior|prev|last|hist|before|^pre[_. ]|baseline|since|lifetime|前", re.I
)
_LATER = re.compile(r"after|^post[_. ]|[_. ]post$|opened|redeemed|delivered|unsubscribed|後", re.I)
_UNWANTED = re.compile(r"churn|cancel|unsubscri|attrit", re.I)
# An id if its values are all different; otherwise it may be a count.
_SERIAL = re.compile(r"[_. ](no|nr|num|number|code|key|#)\.?$", re.I)
_ID = re.compile(r"(^|[_. ]|user|customer|顧客)id$|^(key|uuid|seqn|rownames)$", re.I)


@dataclass(frozen=True, eq=False)
class _Column:
    name: str
    text: pd.Series
    numbers: pd.Series | None

    @classmethod
    def of(cls, name: str, values: pa.ChunkedArray) -> _Column:
        text = values.cast(pa.string()).to_pandas().str.strip()
        text = text.mask(text.str.lower().isin(["", "na", "n/a", "null", "nan"]))
        words = text.str.lower().replace({"yes": "1", "true": "1", "no": "0", "false": "0"})
        numbers = pd.to_numeric(words.str.replace(r"[$€£¥%, ]", "", regex=True), errors="coerce")
        return cls(name, text, numbers if numbers.count() > text.count() / 2 else None)

    @property
    def levels(self) -> list[str]:
        return list(self.text.groupby(self.text.str.lower()).first())

    @property
    def is_blank_for_zero(self) -> bool:
        numbers = self.numbers
        return numbers is not None and numbers.isna().mean() > 0.2 and numbers.min() > 0


def draft(source: Source) -> str:
    columns = _read(source)
    treatment, is_likely = _treatment(columns)
    levels = treatment.levels
    named = [level for pattern in (_CONTROL, _OFF) for level in levels if pattern.search(level)]
    others = [column for column in columns if column is not treatment]
    named_as_ids = [c for pattern in (_ID, _SERIAL) for c in others if pattern.search(c.name)]
    ids = [c for c in named_as_ids if c.text.nunique() == len(c.text)]
    others = [column for column in others if column not in ids[:1]]
    numeric = [c for c in others if c.numbers is not None and not _ID.search(c.name)]
    outcomes = [c for c in numeric if _OUTCOME.search(c.name) and not _EARLIER.search(c.name)]
    outcomes = outcomes[:10] or numeric[-1:]
    if not outcomes:
        raise StudyError(
            f"{source.file.name} has no column of numbers or yes/no to use as an outcome."
        )

    names = {c: f"{c.name} or 0" if c.is_blank_for_zero else c.name for c in outcomes}
    name = re.sub(r"\W+", "_", source.file.name.split(".")[0]).strip("_") or "study"
    place = source.model_dump(mode="json", exclude_defaults=True)
    lines = [
        "# A draft. Check each guess, then: uplift run THIS_FILE",
        f"name: {_yaml(name[:100])}",
        f"source: {_yaml(place if len(place) > 1 else place['path'])}",
        f"unit_id: {_yaml(ids[0].name)}"
        if ids
        else "# unit_id: COLUMN  # by default, the row number",
        "design: randomized  # or observational, if the treatment was not assigned at random",
        "treatment:" + ("" if is_likely else "  # A WEAK GUESS: no column looks like one"),
        f"  column: {_yaml(treatment.name)}  # holds {_yaml(levels)}",
        f"  control: {_yaml((named or levels)[0])}" + ("" if named else "  # a guess: check it"),
        *_filled(names),
        "outcomes:  # measured after treatment; for one to reduce, {column: churned, goal: decrease}",
        *(f"  - {_outcome(each)}" for each in names.values()),
        "features:  # keep only what was known BEFORE treatment",
    ]
    for column in (column for column in others if column not in outcomes):
        doubt = _doubt(column, treatment, outcomes, len(others))
        lines.append(
            f"  # - {_yaml(column.name)}  # {doubt}" if doubt else f"  - {_yaml(column.name)}"
        )
    lines.append(
        f"# economics: {{outcome: {_yaml(names[outcomes[0]])}, value: 10, contact_cost: 0.15}}"
    )
    return "\n".join(lines) + "\n"


def _filled(names: dict[_Column, str]) -> list[str]:
    lines = [
        f"  {_yaml(name)}: {_yaml(f'coalesce({quote(column.name)}, 0)')}"
        for column, name in names.items()
        if name != column.name
    ]
    return ["derive:  # a guess: blank means none, not unknown", *lines] if lines else []


def _outcome(name: str) -> str:
    return f"{{column: {_yaml(name)}, goal: decrease}}" if _UNWANTED.search(name) else _yaml(name)


def _read(source: Source) -> list[_Column]:
    table = open_source(source, Wanted())
    flat = [
        at
        for at, field in enumerate(table.schema)
        if field.name and not pa.types.is_nested(field.type)
    ]
    chunks, count = [], 0
    for lines, arrays in table.read(flat):
        chunks.append(arrays)
        if (count := count + len(lines)) >= _ROWS * 20:
            break
    if count == 0:
        raise StudyError(f"{table.label} has a header but no rows.")
    # Spread out, since exports are often sorted by arm.
    rows = np.arange(0, count, -(-count // _ROWS))
    by_column = zip(flat, zip(*chunks, strict=True), strict=True)
    return [
        _Column.of(table.schema[at].name, pa.chunked_array(parts).take(rows))
        for at, parts in by_column
    ]


def _treatment(columns: list[_Column]) -> tuple[_Column, bool]:
    """The likeliest column, and whether its name or its labels speak for it."""

    def likeness(column: _Column) -> float:
        has_control = any(
            _CONTROL.search(level) and not _OFF.search(level) for level in column.levels
        )
        is_named = bool(_TREATMENT.search(column.name)) + ("treat" in column.name.lower())
        is_switch = len(column.levels) == 2 and any(map(_OFF.search, column.levels))
        return 3 * has_control + 2 * is_named + is_switch / 2 - bool(_OUTCOME.search(column.name))

    candidates = [c for c in columns if 2 <= c.text.str.lower().nunique() <= 12]
    if not candidates:
        raise StudyError("No column has from 2 to 12 values, so none looks like a treatment.")
    best = max(candidates, key=likeness)
    return best, likeness(best) >= 1


def _doubt(
    column: _Column, treatment: _Column, outcomes: list[_Column], n_tests: int
) -> str | None:
    """Why a column should not be a feature, if there is a reason."""
    distinct = column.text.nunique()
    if distinct <= 1:
        return "the same in every row"
    if _ID.search(column.name) or (column.numbers is None and distinct > 0.9 * len(column.text)):
        return "looks like an id; if the rows that share one are related, make it the cluster"
    if _LATER.search(column.name):
        return "looks post-treatment: by its name"
    groups = column.text.fillna("")
    if column.numbers is not None and distinct > 10:
        groups = (column.numbers.rank(pct=True) * 10).fillna(-1).astype(int)
    for outcome in outcomes:
        y = outcome.numbers
        assert y is not None
        left = (y - y.groupby(groups).transform("mean")).var()
        if groups.nunique() < len(y) / 5 and left < 0.02 * y.var():
            return f"looks post-treatment: it gives away {_yaml(outcome.name)}"
    counts = pd.crosstab(groups, treatment.text.str.lower())
    if min(counts.shape) > 1:
        test = stats.chi2_contingency(counts)
        if test.pvalue * n_tests < 0.001 and test.statistic / len(groups) > 0.0025:
            return "looks post-treatment: it differs between the arms (expected if observational)"
    return None


def _yaml(value: object) -> str:
    """Plain words as they are; anything else as JSON, which YAML reads too."""
    is_plain = isinstance(value, str) and re.fullmatch(
        r"(?!null$)[\w/.][\w./-]*( [\w./-]+)*", value, re.I
    )
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)

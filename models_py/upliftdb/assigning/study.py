"""The study file that goes with an assignment. Every column was known beforehand, so any may be a feature."""

from __future__ import annotations

import re
from pathlib import Path

from upliftdb.errors import StudyError
from upliftdb.loading.header import name_key
from upliftdb.study.drafting import vocabulary as called
from upliftdb.study.drafting.column import Column
from upliftdb.study.drafting.features import add_feature, is_identifying
from upliftdb.study.drafting.page import Page
from upliftdb.study.schema import MAX_FEATURES


def guess_id(columns: list[Column]) -> str:
    """The first column that is named like an id, preferring one that differs in every row."""
    for pattern in (called.PERSON, called.ID, called.SERIAL):
        named = [column for column in columns if column.is_called(pattern)]
        if found := [column for column in named if column.n_levels > 0.9 * len(column.codes)]:
            return max(found, key=lambda column: column.is_unique).name
    raise StudyError("Name the column that identifies a customer, with --unit-id.")


def draft_study(
    file: Path,
    columns: list[Column],
    shares: dict[str, float],
    outcomes: list[str],
    unit_id: str,
    cluster: str | None,
    strata: list[str],
) -> str:
    if taken := [c.name for c in columns if name_key(c.name) in map(name_key, outcomes)]:
        raise StudyError(
            f"The customers already have a column '{taken[0]}', from before the campaign. "
            "Give the outcome another name."
        )
    page = Page(columns)
    page.set("name", re.sub(r"\W+", "_", file.stem).strip("_")[:100] or "study")
    page.set(
        "source",
        file.name,
        "add a column for each outcome, or name a file that has them under join",
    )
    page.set("unit_id", unit_id)
    if cluster:
        page.set("cluster", cluster)
    page.set("treatment.column", "arm")
    page.set("treatment.control", next(iter(shares)))
    page.set("treatment.shares", {arm: round(share, 9) for arm, share in shares.items()})
    if strata:
        page.set("treatment.strata", strata)
    for outcome in outcomes:
        page.add("outcomes", outcome)
    others = [c for c in columns if c.name not in (unit_id, cluster) and c.n_levels > 1]
    for column in others[:MAX_FEATURES]:
        if is_identifying(column):
            page.leave_out(
                column, "a guess: an id or free text, with too many values to learn from"
            )
        else:
            add_feature(page, column)
    return page.text("The study of an assignment. When the outcomes are in: uplift run THIS_FILE")

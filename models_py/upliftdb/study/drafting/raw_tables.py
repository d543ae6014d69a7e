"""A draft from several files: which is the log of assignments, which are joined, and which hold events."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from upliftdb.errors import StudyError, listing
from upliftdb.study.drafting import vocabulary as called
from upliftdb.study.drafting.arms import choose_arms, treatment_likeness
from upliftdb.study.drafting.column import Column
from upliftdb.study.drafting.features import add_feature, is_identifying
from upliftdb.study.drafting.outcomes import choose_outcomes, sounds_like_outcome
from upliftdb.study.drafting.page import Page, place, stem
from upliftdb.study.drafting.sample import read_sample
from upliftdb.study.drafting.weights import choose_weights
from upliftdb.study.sections import Source

_OUTCOME_DAYS, _HISTORY_DAYS = 14, 90


@dataclass(frozen=True)
class Table:
    source: Source
    columns: list[Column]

    @property
    def name(self) -> str:
        return self.source.places[0].name

    @property
    def dates(self) -> list[Column]:
        return [column for column in self.columns if column.is_date]

    def is_called(self, *patterns: Any) -> bool:
        name = called.words(stem(self.source))
        return any(
            pattern.search(name) or pattern.search(name.removesuffix("s")) for pattern in patterns
        )

    def likeness_to_assignments(self) -> float:
        arms = [treatment_likeness(column) for column in self.columns if 2 <= column.n_levels <= 31]
        return max(arms, default=-9) + 2 * self.is_called(called.TREATMENT, called.OFFER)


def draft_raw_tables(sources: list[Source]) -> str:
    tables = [Table(source, read_sample(source)[0]) for source in sources]
    main = max(tables, key=Table.likeness_to_assignments)
    others = [table for table in tables if table is not main]
    page = Page.of(main.source, main.columns)
    arms = choose_arms(page)
    choose_weights(page, arms)
    unit = _unit(page, others)
    keys = [_key(unit, table) for table in others]
    logs = [(table, key) for table, key in zip(others, keys, strict=True) if _is_log(table, key)]
    _choose_time(page, main, is_needed=bool(logs))

    for table, key in zip(others, keys, strict=True):
        if (table, key) not in logs:
            settings = table.source.model_dump(mode="json", exclude_defaults=True) | {
                "unit_id": key.name
            }
            page.add(
                "join",
                place(table.source) if key.name == unit.name else settings,
                "a guess: one row for each unit",
            )
            taken = {column.name.casefold() for column in [*main.columns, *page.free]}
            page.free += [
                c for c in table.columns if c is not key and c.name.casefold() not in taken
            ]
    # The log with money in it holds the outcome that decisions rest on.
    logs.sort(key=lambda log: (log[0].is_called(called.UNWANTED), _amount(log[0]) is None))
    if not logs:
        choose_outcomes(page, arms)
    for position, (table, key) in enumerate(logs):
        _add_log(page, table, key, unit, is_first=not position)
    for column in page.free:
        if reason := _why_no_feature(column, has_logs=bool(logs)):
            page.leave_out(column, reason)
        else:
            add_feature(page, column)
    return page.text()


def _overlap(unit: Column, column: Column) -> float:
    """The share of the column's values that are units. Ids may have lost their leading zeros."""
    units, values = (
        {label.lstrip("0").removesuffix(".0") for label in c.labels} for c in (unit, column)
    )
    return len(units & values) / max(min(len(units), len(values)), 1)


def _unit(page: Page, others: list[Table]) -> Column:
    candidates = [c for c in page.free if c.n_levels > len(c.codes) / 20 and not c.is_date]
    if not candidates:
        raise StudyError(
            "The file of assignments has no column of ids by which to match the other files."
        )
    names = {column.words for table in others for column in table.columns}
    unit = max(
        candidates,
        key=lambda c: (
            c.is_called(called.PERSON),
            c.words in names,
            c.is_called(called.ID),
            c.n_levels,
        ),
    )
    page.take(unit)
    page.set("unit_id", unit.name, "a guess: it links the files")
    return unit


def _key(unit: Column, table: Table) -> Column:
    """In a table of orders, `id` is the order's."""
    named = [c for c in table.columns if c.words == unit.words and c.words != "id"]
    people = [c for c in table.columns if c.is_called(called.PERSON) and c.words != "id"]
    ids = [c for c in table.columns if c.n_levels > 10 and not c.is_date]
    key = max(named or people or ids or table.columns, key=lambda column: _overlap(unit, column))
    if not named and not _overlap(unit, key):
        raise StudyError(
            f"No column of {table.name} holds the ids in '{unit.name}', so it cannot be matched."
        )
    return key


def _is_log(table: Table, key: Column) -> bool:
    """A log in which nobody appears twice, such as one of unsubscribes, is known by its name."""
    is_named = table.is_called(called.EVENT, called.AMOUNT, called.ACTIVITY, called.UNWANTED)
    is_repeated = key.n_levels < 0.95 * np.count_nonzero(key.codes)
    return bool(table.dates and (is_repeated or is_named))


def _choose_time(page: Page, main: Table, is_needed: bool) -> None:
    dates = [
        c for c in main.dates if not c.is_called(called.EARLIER, called.LATER) and c in page.free
    ]
    named = [c for c in dates if c.is_called(called.TREATMENT, called.OFFER)]
    if not dates and is_needed:
        raise StudyError(
            f"{main.name} has no column that says when each unit was assigned, which windows on an event log need. "
            "Add one; the campaign's date in every row will do."
        )
    if named or is_needed:
        page.take(time := (named or dates)[0])
        page.set("assigned_at", time.name, "a guess: features end here, and outcomes begin")
        if len(named or dates) > 1:
            page.ask(
                f"Which column says when a unit was assigned: {listing(c.name for c in dates)}? "
                f"The guess is '{time.name}'."
            )


def _amount(table: Table) -> Column | None:
    amounts = [
        c
        for c in table.columns
        if c.is_numeric
        and c.is_called(called.AMOUNT, called.MONEY)
        and not c.is_called(called.ID, called.SERIAL)
    ]
    return max(amounts, key=lambda column: column.n_levels, default=None)


def _add_log(page: Page, table: Table, key: Column, unit: Column, is_first: bool) -> None:
    amount, at, noun = _amount(table), table.dates[0], stem(table.source).lower()
    if len(table.dates) > 1:
        page.ask(
            f"Which column of {table.name} says when an event happened: {listing(c.name for c in table.dates)}? "
            f"The guess is '{at.name}'."
        )
    prefix, is_unwanted = "" if is_first else f"{noun}_", table.is_called(called.UNWANTED)
    before: dict[str, dict[str, Any]] = {
        f"days_since_{noun}": {"days_since": "last"},
        f"{noun}_{_HISTORY_DAYS}d": {"count": True, "days": _HISTORY_DAYS},
    }
    after: dict[str, dict[str, Any]] = {}
    if amount:
        before[f"{prefix}spend_{_HISTORY_DAYS}d"] = {"sum": amount.name, "days": _HISTORY_DAYS}
    if amount and is_first:
        after["revenue"] = {"sum": amount.name, "days": _OUTCOME_DAYS}
    if is_first or is_unwanted:
        after["bought" if amount and is_first else f"any_{noun}"] = {
            "any": True,
            "days": _OUTCOME_DAYS,
        }
    lines: list[tuple[str, object, str]] = [("- source", place(table.source), "")]
    lines += [("  unit_id", key.name, "a guess")] if key.name != unit.name else []
    lines.append(("  at", at.name, "a guess"))
    comments = {
        "before": "features",
        "after": f"outcomes; {_OUTCOME_DAYS} days is a guess at how long the offer works",
    }
    for window, columns in {"before": before, "after": after}.items():
        lines += [(f"  {window}", None, comments[window])] if columns else []
        lines += [(f"    {name}", aggregate, "") for name, aggregate in columns.items()]
    page.add_lines("events", lines)
    for name in before:
        page.add("features", name)
    for name in after:
        page.add("outcomes", {"column": name, "goal": "decrease"} if is_unwanted else name)
    made = {*before, *after}
    page.free = [column for column in page.free if column.name.casefold() not in made]


def _why_no_feature(column: Column, has_logs: bool) -> str | None:
    """A table of customers is exported long after the campaign, so whatever follows their activity has moved on."""
    if column.n_levels + bool(column.blank_share) <= 1:
        return "the same in every row"
    if is_identifying(column):
        return "a guess: an id or free text, with too many values to learn from"
    moves = sounds_like_outcome(column) or column.is_called(
        called.LATER, called.UNWANTED, called.BOOKKEEPING
    )
    if moves or (
        has_logs
        and (column.is_date or column.is_called(called.RUNNING, called.AMOUNT, called.ACTIVITY))
    ):
        return "a guess: it may have changed since the campaign; a feature only if it is as it was before"
    return None

"""Which column is the treatment, and which of its labels is the control."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from upliftdb.engines.database import quote
from upliftdb.errors import StudyError, listing
from upliftdb.study.drafting import vocabulary as called
from upliftdb.study.drafting.association import determines
from upliftdb.study.drafting.column import Column
from upliftdb.study.drafting.page import Page

_MOST_ARMS = 31


@dataclass(frozen=True)
class Arms:
    column: Column
    is_control: np.ndarray
    is_known: np.ndarray

    @property
    def is_send_list(self) -> bool:
        return self.column.words == "send arm"

    def decide(self, column: Column) -> bool:
        """Whether the column only repeats the arm, or something about it such as its cost."""
        return determines(self.column.codes[self.is_known], column.codes[self.is_known])

    def spare_the_control(self, column: Column) -> bool:
        """Whether the column varies among the treated only, as a dose or an opened mail does."""
        codes = column.codes[self.is_control]
        return bool((codes == codes[0]).all())


def choose_arms(page: Page) -> Arms:
    column = _choose_column(page)
    page.take(column)
    control, is_sure = _control(column)
    name, is_known = column.name, column.codes > 0
    is_control = column.codes == column.labels.index(control) + 1
    if column.n_levels == 1 or (not is_sure and column.blank_share > 0.02):
        page.ask(
            f"Are the rows in which '{name}' is blank the control? If not, set treatment.column "
            f"to '{name}', and treatment.control to one of {listing(column.labels)}."
        )
        sql = f"coalesce(cast({quote(name)} as string), 'none')"
        name = page.derive(f"{name} or none", sql, "a guess: blank means untreated")
        control, is_control, is_known = "none", ~is_known, np.ones_like(is_known)
    elif not is_sure:
        page.ask(
            f"Which value of '{name}' is the control: {listing(column.labels, _MOST_ARMS)}? "
            f"The guess in treatment.control is '{control}'."
        )
    page.set("treatment.column", name, f"a guess; it holds {listing(column.labels)}")
    page.set("treatment.control", control, "a guess")
    return Arms(column, is_control, is_known)


def _choose_column(page: Page) -> Column:
    likeness = {
        column: treatment_likeness(column)
        for column in page.free
        if column.n_levels + bool(column.blank_share) >= 2 and 1 <= column.n_levels <= _MOST_ARMS
    }
    if not likeness:
        raise StudyError(
            f"No column has from 2 to {_MOST_ARMS} values, so none looks like a treatment. "
            "The file needs both the treated rows and the control's, and a column that says which."
        )
    best, *others = sorted(likeness, key=lambda column: -likeness[column])
    rivals = [
        column
        for column in others
        if likeness[column] > likeness[best] - 1 and not determines(best.codes, column.codes)
    ]
    # A treatment that is constant, or a dose, is no candidate, and yet no other may replace it.
    unfit = [c for c in page.free if c not in likeness and c.is_called(called.TREATMENT)]
    if likeness[best] < 2 or rivals or (unfit and likeness[best] < 4):
        choices = [best, *(rivals + unfit or others)]
        page.ask(
            f"Which column says who was treated: {listing((c.name for c in choices), 8)}? "
            f"The guess in treatment.column is '{best.name}'."
        )
    return best


def treatment_likeness(column: Column) -> float:
    """2 or more where the name or the labels speak for a treatment, and 4 where they say so."""
    if column.words == "send arm":
        return 10
    is_switch = column.n_levels == 2 and bool(column.labels_like(called.OFF))
    by_name = 2 * column.is_called(called.OFFER)
    if column.is_called(called.TREATMENT) or (is_switch and column.is_called(called.CONTROL)):
        by_name = 4
    by_labels = 0.0
    if not column.is_numeric:
        by_labels = 3 if column.labels_like(called.CONTROL) else 0
        by_labels = by_labels or 0.5 * bool(column.labels_like(called.USUAL))
    is_something_else = column.is_called(
        called.OUTCOME, called.EARLIER, called.LATER, called.FORECAST, called.PROBABILITY
    ) or re.search(r"\b(opt|consent|eligible|has|subscri)", column.words)
    is_event = column.is_called(called.EVENT, called.AMOUNT) and not by_labels
    return (
        by_name
        + by_labels
        + 0.5 * is_switch
        + 0.25 * (column.n_levels == 2)
        - 3 * bool(is_something_else)
        - 0.6 * is_event
        - 1.5 * (column.is_numeric and column.n_levels > 5)
    )


def _control(column: Column) -> tuple[str, bool]:
    """The likeliest label, and whether it is safe to go on with it."""
    labels = sorted(column.labels, key=str.lower)
    off = column.labels_like(called.OFF) if column.is_numeric or column.is_mixed else []
    if off and len(labels) == 2 and column.is_called(called.CONTROL):
        # In `is_control`, yes means untreated. `test_control` may be either way.
        on = max(labels, key=lambda label: label not in off)
        return on, not re.search("test|treat|target", column.words)
    for found in (column.labels_like(called.CONTROL), off, column.labels_like(called.USUAL)):
        if found:
            return found[0], len(found) == 1
    if zero := [label for label in labels if re.fullmatch(r"\W*0\W*", label)]:
        return zero[0], True
    # Of two versions, such as A and B, v1 and v2, or C and T, the first is by custom the old one.
    if len(labels) == 2 and not column.is_numeric:
        first, second = sorted(labels, key=lambda label: (len(label), label.lower()))
        pair = f"{called.words(first)}|{called.words(second)}"
        if re.fullmatch(r"(.+ |)a\|\1b|c\|t|(\D+)\d+\|\2\d+", pair):
            return first, not column.is_called(re.compile("promo|coupon|offer|discount|campaign"))
    return labels[0], False

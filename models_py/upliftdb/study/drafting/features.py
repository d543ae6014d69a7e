"""Which columns are features, and what it means that some differ between the arms."""

from __future__ import annotations

import itertools
from collections import Counter

import numpy as np

from upliftdb.errors import listing
from upliftdb.study.drafting import association
from upliftdb.study.drafting import vocabulary as called
from upliftdb.study.drafting.arms import Arms
from upliftdb.study.drafting.column import Column
from upliftdb.study.drafting.outcomes import sounds_like_outcome
from upliftdb.study.drafting.page import Page
from upliftdb.study.schema import MAX_FEATURES

# The share of clean experiments that are asked about their design.
_FALSE_ALARMS = 0.005
_MOST_STRATA = 200
_MOST_LEVELS = 1000


def choose_features(
    page: Page,
    arms: Arms,
    outcomes: dict[Column, np.ndarray],
    weights: np.ndarray,
    is_whole_file: bool,
) -> None:
    leading = dict(itertools.islice(outcomes.items(), 3))
    explained = {
        column: _why_no_cause(column, arms, leading, is_whole_file) for column in page.free
    }
    # Whatever could have decided who was treated is tested, even if it would make a poor feature.
    uneven = _uneven([column for column in page.free if not explained[column]], arms, weights)
    copies = Counter(column.name.casefold() for column in page.free)
    reasons = {
        column: explained[column]
        or ("two columns have this name" if copies[column.name.casefold()] > 1 else None)
        or _why_no_feature(column, arms, leading)
        for column in page.free
    }
    reasons |= _choose_design(page, uneven, reasons, arms)

    kept = [column for column in dict.fromkeys([*uneven, *page.free]) if not reasons[column]]
    reasons |= dict.fromkeys(kept[MAX_FEATURES:], f"a study has at most {MAX_FEATURES} features")
    for column, reason in reasons.items():
        if reason:
            page.leave_out(column, reason)
            continue
        add_feature(page, column, "differs between the arms" if column in uneven else "")


def add_feature(page: Page, column: Column, comment: str = "") -> None:
    page.add("features", column.name, comment)
    has_few_words = column.is_mixed and column.n_levels <= 50
    if has_few_words or (column.is_numeric and column.is_called(called.ID)):
        page.add("categorical", column.name, "a guess: labels, though they look like numbers")


def is_identifying(column: Column) -> bool:
    is_label = column.is_called(called.ID, called.PERSON) or not (
        column.is_numeric or column.is_date
    )
    return is_label and column.n_levels > min(_MOST_LEVELS, len(column.codes) / 2)


def _why_no_cause(
    column: Column, arms: Arms, outcomes: dict[Column, np.ndarray], is_whole_file: bool
) -> str | None:
    """Why a column is no feature and cannot have decided who was treated, if there is a reason."""
    if column.n_levels + bool(column.blank_share) <= 1:
        # Rows that were not sampled may differ, so a run has to check the column.
        return "the same in every row" if is_whole_file or not column.n_levels else None
    if arms.is_send_list and column.is_called(called.SEND_LIST):
        return "part of the send list"
    if arms.decide(column):
        return "it repeats the treatment"
    if column.is_unique and column.is_called(called.ID, called.SERIAL):
        return "a guess: another id"
    if (column.is_called(called.LATER) or sounds_like_outcome(column)) and arms.spare_the_control(
        column
    ):
        return "a guess: it came after treatment, as only the treated have it"
    for outcome, values in outcomes.items():
        if association.exists_only_with(column.codes, values != 0):
            return f"a guess: it came after treatment, as it follows '{outcome.name}'"
    return None


def _why_no_feature(column: Column, arms: Arms, outcomes: dict[Column, np.ndarray]) -> str | None:
    if column.is_called(called.BOOKKEEPING):
        return "a guess: it describes an analysis, not the customer"
    if column.is_called(called.LATER) and not column.is_called(called.EARLIER):
        return "a guess: by its name, it came after treatment"
    is_history = column.is_called(called.HABIT) and all(
        column.position < arms.column.position < outcome.position for outcome in outcomes
    )
    if sounds_like_outcome(column) and not is_history:
        return "a guess: an outcome by its name; a feature only if it was known before treatment"
    if is_identifying(column):
        return "a guess: an id or free text, with too many values to learn from"
    if column.is_called(called.EARLIER):
        return None
    if column.is_date and column.n_levels > len(column.codes) / 2:
        return "a guess: the time of the row itself"
    for outcome, values in outcomes.items():
        if association.explained_share(column.bands, values) > 0.95:
            return f"a guess: it gives away '{outcome.name}'"
    return None


def _uneven(columns: list[Column], arms: Arms, weights: np.ndarray) -> list[Column]:
    """The columns that differ between the arms beyond chance, the clearest first."""
    rows = weights > 0
    given, weights = arms.column.codes[rows], weights[rows]

    def p_value(column: Column) -> float:
        # Stores or campaigns may be numbered, and then tenths would blur them.
        by_level = column.is_called(called.ID, called.GROUP, called.OCCASION)
        codings = [column.bands, column.codes] if by_level else [column.bands]
        return len(codings) * min(association.imbalance_p(c[rows], given, weights) for c in codings)

    p_values = {column: p_value(column) for column in columns}
    found = [column for column in columns if p_values[column] * len(columns) < _FALSE_ALARMS]
    return sorted(found, key=p_values.__getitem__)


def _choose_design(
    page: Page, uneven: list[Column], reasons: dict[Column, str | None], arms: Arms
) -> dict[Column, str]:
    """Sets the design, and gives the columns that its guess takes out of the features."""
    page.set("design", "randomized", "a guess; observational if chance did not decide the arms")
    if not uneven:
        return {}
    later = [
        column
        for column in uneven
        if arms.spare_the_control(column)
        or association.explained_share(column.bands, 1.0 * arms.is_control) > 0.85
    ]
    causes = [column for column in uneven if column not in later and not reasons[column]]
    strata = [
        column
        for column in causes
        if column.is_called(called.OCCASION, called.GROUP, called.PROBABILITY)
        and column.n_levels <= _MOST_STRATA
    ]
    if page.has("treatment.assignment_probability") or not causes:
        guess, later = "that they came after treatment", uneven
    elif causes[0] in strata:
        guess = f"strata of '{causes[0].name}'"
        page.set("treatment.strata", [causes[0].name], "a guess: arms were drawn within each")
    else:
        guess = "observational"
        page.set("design", "observational", "a guess: the arms are unlike each other")
    page.ask(
        f"Why do the arms differ beyond chance in {listing((c.name for c in uneven), 10)}? "
        "If a column was measured after treatment, keep it out of features. If the arms were drawn "
        "at random within each of its values (a ramp-up's weeks, pooled campaigns), list it in "
        "treatment.strata. If chance did not decide who was treated, set design: observational and "
        f"keep it in features. The guess is {guess}."
    )
    return dict.fromkeys(later, "a guess: it differs between the arms, and came after treatment")

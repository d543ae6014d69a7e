"""Which columns are outcomes, what counts in each, and which way is good."""

from __future__ import annotations

import numpy as np

from upliftdb.engines.database import quote
from upliftdb.errors import StudyError, listing
from upliftdb.study.drafting import vocabulary as called
from upliftdb.study.drafting.arms import Arms
from upliftdb.study.drafting.association import exists_only_with, explained_share
from upliftdb.study.drafting.column import Column
from upliftdb.study.drafting.page import Page
from upliftdb.study.schema import MAX_OUTCOMES

_MOST_LABELS = 10
_MOST_WITHOUT_ASKING = 8


def sounds_like_outcome(column: Column) -> bool:
    patterns = called.OUTCOME, called.EVENT, called.AMOUNT, called.ACTIVITY
    return column.is_called(*patterns) and not column.is_called(called.EARLIER, called.FORECAST)


def choose_outcomes(page: Page, arms: Arms) -> dict[Column, np.ndarray]:
    """Each outcome with its values, the one that decisions rest on first."""
    candidates = [column for column in page.free if _could_be_outcome(column, arms)]
    candidates = [column for column in candidates if not arms.decide(column)] or candidates
    if not candidates:
        raise StudyError(
            f"Besides the treatment, '{arms.column.name}', there is no column of numbers or "
            "yes/no to use as an outcome."
        )
    named = [column for column in candidates if _is_named(column)]
    chosen = _beside_the_clearest(named, arms) if named else [_unnamed_guess(candidates)]
    if not named or _is_doubtful(chosen, named, candidates, arms):
        choices = dict.fromkeys([*chosen, *named, *reversed(candidates)])
        page.ask(
            "Which columns did the treatment aim to change, and were measured after it: "
            f"{listing((c.name for c in choices), 12)}? The guess in outcomes is "
            f"{listing((c.name for c in chosen), 5)}. None of them may stay in features."
        )
    outcomes: dict[Column, np.ndarray] = {}
    for column in chosen[:MAX_OUTCOMES]:
        page.take(column)
        outcomes[column] = _add(page, column, list(outcomes.values()))
    return outcomes


def _could_be_outcome(column: Column, arms: Arms) -> bool:
    if not column.n_levels or column.is_called(called.ID, called.BOOKKEEPING):
        return False
    if arms.is_send_list and column.is_called(called.SEND_LIST):
        return False
    if column.is_called(called.SERIAL) and column.is_unique:
        return False
    return column.is_numeric or (column.n_levels <= _MOST_LABELS and not column.is_date)


def _is_named(column: Column) -> bool:
    if column.is_numeric:
        return sounds_like_outcome(column)
    has_event = bool(column.labels_like(called.EVENT)) and not column.is_called(called.EARLIER)
    return has_event or (column.n_levels <= 2 and _clarity(column) > 0)


def _clarity(column: Column) -> int:
    """2 for a name like `outcome`, 1 for an event, and 0 for what may as well be history."""
    if not sounds_like_outcome(column):
        return 0
    if column.is_called(called.OUTCOME):
        return 2
    is_event = column.is_called(called.EVENT) and column.n_levels <= 2
    return int(is_event or column.is_called(called.LATER))


def _beside_the_clearest(named: list[Column], arms: Arms) -> list[Column]:
    """Results stand together in an export. An amount far from them is more often history."""
    blocks: list[list[Column]] = []
    for column in named:
        if blocks and column.position == blocks[-1][-1].position + 1:
            blocks[-1].append(column)
        else:
            blocks.append([column])
    best = max(reversed(blocks), key=lambda block: max(map(_clarity, block)))
    # An unsubscribe, or a click that only the treated can make, is a poor thing to rest decisions on.
    first, *others = sorted(
        best,
        key=lambda c: (
            arms.spare_the_control(c) or c.is_called(called.SIDE_EFFECT),
            -_clarity(c),
            c.is_called(called.HABIT),
        ),
    )
    # A total beside them may be why a customer was treated, so it has to face the test of balance.
    return [first] + [
        column
        for column in others
        if not column.is_called(called.HABIT) or exists_only_with(column.codes, first.numbers > 0)
    ]


def _unnamed_guess(candidates: list[Column]) -> Column:
    """The last number that is not called history, or the column that it is a copy of."""
    last = max(
        reversed(candidates),
        key=lambda c: (
            not c.is_called(called.EARLIER, called.NEGATION),
            c.is_called(called.LATER),
            c.is_numeric,
        ),
    )
    copies = [
        c for c in candidates if c.n_levels == 2 and explained_share(c.codes, last.codes) > 0.9
    ]
    return next((column for column in copies if "1" in column.labels), last)


def _is_doubtful(
    chosen: list[Column], named: list[Column], candidates: list[Column], arms: Arms
) -> bool:
    first, last = chosen[0], candidates[-1]
    rivals = [c for c in named if c not in chosen and _clarity(c) >= _clarity(first)]
    if rivals or len(chosen) > _MOST_WITHOUT_ASKING:
        return True
    if _clarity(first):
        # Most exports end with the treatment and then the result.
        is_out_of_place = (
            chosen[0].position + len(chosen) < arms.column.position == last.position - 1
        )
        return is_out_of_place and _clarity(first) < 2
    # Only amounts are left, and the real outcome may have a name that nobody could guess.
    return (
        first.is_called(called.HABIT, called.ACTIVITY)
        or first.position < arms.column.position < last.position
        or (last not in chosen and last.is_yes_or_no)
    )


def _add(page: Page, column: Column, earlier: list[np.ndarray]) -> np.ndarray:
    setting, meaning = {"column": column.name}, column.words
    values = np.where(np.isfinite(column.numbers), column.numbers, 0)
    if not column.is_numeric or (column.n_levels == 2 and set(column.labels) == {"1", "2"}):
        setting["positive"] = positive = _positive(page, column)
        values = 1.0 * (column.codes == column.labels.index(positive) + 1)
        if called.EVENT.search(called.words(positive)):
            meaning = called.words(positive)
    elif column.blank_share:
        setting["column"] = _filled(page, column, earlier)
    is_denied = bool(called.NEGATION.search(meaning) and called.EVENT.search(meaning))
    if bool(called.UNWANTED.search(meaning)) != is_denied:
        page.add("outcomes", setting | {"goal": "decrease"}, "a guess, and that less is better")
    else:
        entry = setting if len(setting) > 1 else setting["column"]
        page.add("outcomes", entry, "a guess, and that more is better")
    return values


def _positive(page: Page, column: Column) -> str:
    denials = column.labels_like(called.NEGATION)
    affirmed = [label for label in column.labels if label not in denials]
    events = [label for label in column.labels_like(called.EVENT) if label in affirmed]
    likely = events or affirmed or column.labels
    if len(likely) > 1 or column.n_levels > 2 or column.blank_share > 0.2:
        page.ask(
            f"Which value of '{column.name}' counts: {listing(column.labels)}? The guess in "
            f"outcomes is '{likely[0]}'. Rows where it is blank are left out. If fewer of that "
            "value are better, its goal is decrease."
        )
    return likely[0]


def _filled(page: Page, column: Column, earlier: list[np.ndarray]) -> str:
    """The outcome's name, or that of a copy with 0 for its blanks."""
    is_filled = column.codes > 0
    follows_an_event = any(exists_only_with(is_filled, values != 0) for values in earlier)
    if column.blank_share <= 0.2 and not follows_an_event and column.n_levels > 1:
        return column.name
    is_amount, is_never_zero = column.is_called(called.AMOUNT), np.nanmin(column.numbers) > 0
    means_none = follows_an_event or is_amount or column.n_levels == 1
    if not (follows_an_event or (means_none and is_never_zero)):
        page.ask(
            f"Does a blank in '{column.name}' ({column.blank_share:.0%} of rows) mean none, or "
            "unknown? For none, the outcome is a column in derive with 0 for the blanks. For "
            f"unknown, it is '{column.name}' itself, with checks: {{allow: [blank_outcome]}}. "
            f"The guess is {'none' if means_none else 'unknown'}."
        )
    if not means_none:
        return column.name
    sql = f"coalesce(cast({quote(column.name)} as double), 0)"
    return page.derive(f"{column.name} or 0", sql, "a guess: blank means none, not unknown")

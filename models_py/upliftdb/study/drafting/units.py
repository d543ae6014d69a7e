"""What identifies a row, and which rows belong together."""

from __future__ import annotations

import numpy as np

from upliftdb.errors import listing
from upliftdb.study.drafting import vocabulary as called
from upliftdb.study.drafting.arms import Arms
from upliftdb.study.drafting.association import determines, keeps_arms_apart
from upliftdb.study.drafting.column import Column
from upliftdb.study.drafting.page import Page

_FEWEST_CLUSTERS = 10


def choose_units(page: Page, arms: Arms) -> np.ndarray:
    """Marks rows that were assigned independently: all, or one of each cluster assigned whole."""
    repeated = [c for c in page.free if 1 < c.n_levels < np.count_nonzero(c.codes)]
    people = [c for c in repeated if _names_people(c)]
    whole = _assigned_whole(page, repeated, arms)
    cluster = whole or min(people, key=lambda column: column.n_levels, default=None)
    _choose_id(page, people)
    if cluster is None:
        return np.ones(len(arms.is_known), bool)
    page.take(cluster)
    reason = "they all got the same arm" if whole else "they are not independent"
    page.set("cluster", cluster.name, f"a guess: rows that share it count together, as {reason}")
    is_independent = (cluster.codes == 0) | (whole is None)
    is_independent[np.unique(cluster.codes * arms.is_known, return_index=True)[1]] = True
    return np.asarray(is_independent)


def _names_people(column: Column) -> bool:
    # A count, such as `customer_num`, has a few values that most rows share.
    return column.is_called(called.PERSON) and (
        column.n_levels > 100 or np.bincount(column.codes)[1:].max() < len(column.codes) / 10
    )


def _assigned_whole(page: Page, repeated: list[Column], arms: Arms) -> Column | None:
    known = arms.is_known
    found = [
        column
        for column in repeated
        if keeps_arms_apart(column.codes[known], arms.column.codes[known])
        and not (arms.decide(column) or arms.spare_the_control(column))
        and not (arms.is_send_list and column.is_called(called.SEND_LIST))
    ]
    named = [column for column in found if column.is_called(called.GROUP, called.PERSON, called.ID)]
    found = [column for column in found if column in named or column.n_levels >= _FEWEST_CLUSTERS]
    # A school's size keeps the arms apart only because the school does.
    cluster = min(named or found, key=lambda column: column.n_levels, default=None)
    if cluster is None:
        return None
    larger = [
        c for c in found if 2 * c.n_levels < cluster.n_levels and determines(cluster.codes, c.codes)
    ]
    if not named or larger or cluster.n_levels < _FEWEST_CLUSTERS:
        page.ask(
            f"Was the treatment drawn at random for whole groups? Rows that share "
            f"{listing((c.name for c in dict.fromkeys([cluster, *larger])), 5)} have the same arm. "
            f"If so, name the group in cluster; the guess is '{cluster.name}'. If the treatment "
            "set that column, remove it. If a rule on it decided who was treated, the arms cannot "
            "be compared."
        )
    return cluster


def _choose_id(page: Page, people: list[Column]) -> None:
    unique = [column for column in page.free if column.is_unique]
    for pattern in (called.PERSON, called.ID, called.SERIAL):
        for column in unique:
            if column.is_called(pattern):
                page.take(column)
                page.set("unit_id", column.name, "a guess: it differs in every row")
                return
    occasions = [c for c in page.free if c.is_called(called.OCCASION) and not c.blank_share]
    for person in (column for column in people if not column.blank_share):
        for occasion in sorted(occasions, key=lambda column: column.n_levels):
            pairs = person.codes.astype(np.int64) * (occasion.n_levels + 1) + occasion.codes
            if len(np.unique(pairs)) == len(pairs):
                names = [person.name, occasion.name]
                page.set("unit_id", names, "a guess: together they differ in every row")
                return

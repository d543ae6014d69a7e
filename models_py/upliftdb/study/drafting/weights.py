"""Columns that say how much a row counts: sampling weights and logged probabilities."""

from __future__ import annotations

import numpy as np

from upliftdb.engines.database import quote
from upliftdb.study.drafting import vocabulary as called
from upliftdb.study.drafting.arms import Arms
from upliftdb.study.drafting.column import Column
from upliftdb.study.drafting.page import Page


def choose_weights(page: Page, arms: Arms) -> np.ndarray:
    """The weights under which the arms should look alike; 0 for a row that a run leaves out."""
    weights = arms.is_known * _sampling_weights(page)
    for column in _positive(page):
        if column.is_called(called.PROBABILITY) and np.nanmax(column.numbers) <= 1:
            inverse = np.where(column.numbers < 1, weights / column.numbers, 0)
            fits = _restores_every_arm(inverse, weights * (column.numbers < 1), arms)
            is_logged = column.is_called(called.LOGGED)
            if is_logged or (fits and not column.is_called(called.EVENT, called.AMOUNT)):
                _set_probability(page, column, is_logged and (fits or arms.is_send_list))
                return inverse
    return weights


def _positive(page: Page) -> list[Column]:
    return [c for c in page.free if c.is_numeric and c.n_levels > 1 and np.nanmin(c.numbers) > 0]


def _sampling_weights(page: Page) -> np.ndarray:
    named = [c for c in page.free if c.is_numeric and c.is_called(called.SAMPLING_WEIGHT)]
    vague = [c for c in _positive(page) if c.is_called(called.WEIGHT)]
    for rate in [] if named else _positive(page):
        if rate.is_called(called.SAMPLING_RATE) and np.nanmax(rate.numbers) <= 1:
            page.take(rate)
            name = page.derive("stands_for", f"1 / {quote(rate.name)}", "a guess")
            page.set("weight", name, "a guess: the customers that each row stands for")
            return np.nan_to_num(1 / rate.numbers)
    if not named + vague:
        return np.ones(1)
    column = (named + vague)[0]
    # A body's or a parcel's weight has many values, and none near 1.
    is_likely = bool(named) or column.n_levels <= 10 or np.nanmin(column.numbers) <= 2
    if len(named) != 1:
        page.ask(
            f"Is '{column.name}' the number of customers that each row stands for, as in a "
            "down-sampled extract? If so, it belongs in `weight`; if it describes the customer, "
            f"in features. The guess is {'`weight`' if is_likely else 'features'}."
        )
    if not is_likely:
        return np.ones(1)
    page.take(column)
    page.set("weight", column.name, "a guess: the customers that each row stands for")
    return np.where(np.isfinite(column.numbers), column.numbers, 0)


def _restores_every_arm(inverse: np.ndarray, weights: np.ndarray, arms: Arms) -> bool:
    """Divided by the probability of the arm that they got, an arm's rows add up to all rows."""
    totals, squares = (np.bincount(arms.column.codes, inverse**power)[1:] for power in (1, 2))
    return bool(np.all(abs(totals - weights.sum()) <= 4 * np.sqrt(squares)))


def _set_probability(page: Page, column: Column, is_sure: bool) -> None:
    page.take(column)
    page.set(
        "treatment.assignment_probability",
        column.name,
        "a guess: each row's chance of the arm that it got",
    )
    if not is_sure:
        page.ask(
            f"Is '{column.name}' the logged probability of the arm that each row got? If it is "
            "the probability of being treated, derive 1 minus it for the control's rows; if it is "
            "a model's estimate, remove treatment.assignment_probability."
        )

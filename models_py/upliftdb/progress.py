"""How a long Python step tells whoever started the run that it is getting on."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Called with each dbt model's name as it starts, and with "fitted 3 of 8" and the like while one trains.
Progress = Callable[[str], None]
FITTED = "fitted "
_listeners: list[Progress] = []


@contextlib.contextmanager
def told_to(progress: Progress | None) -> Iterator[None]:
    _listeners[:] = [progress] if progress else []
    try:
        yield
    finally:
        _listeners.clear()


def tell(news: str) -> None:
    for listener in _listeners:
        listener(news)


def counted(fit: Callable[[_Item], _Result], total: int) -> Callable[[_Item], _Result]:
    done = itertools.count(1)

    def fit_and_tell(item: _Item) -> _Result:
        result = fit(item)
        tell(f"{FITTED}{next(done)} of {total}")
        return result

    return fit_and_tell

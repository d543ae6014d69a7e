"""Threads for work that releases the GIL: LightGBM, BLAS and the Numba kernels."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def thread_count(n_jobs: int | None = None) -> int:
    """`n_jobs` if it is positive, else OMP_NUM_THREADS, else every core."""
    if n_jobs and n_jobs > 0:
        return n_jobs
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(setting), 1) if setting.isdigit() else _cores()


def in_threads(
    work: Callable[[_Item], _Result], items: Iterable[_Item], n_jobs: int | None = None
) -> list[_Result]:
    return list(_pool(thread_count(n_jobs), os.getpid()).map(work, items))


def ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """The same items, none of which is None. A thread makes the next while this one is used."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


@functools.cache
def _cores() -> int:
    return int(cpu_count())


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child inherits no running threads."""
    return ThreadPoolExecutor(threads)

"""Threads for work that releases the GIL: the Numba kernels, BLAS and LightGBM."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_POOLED, _BESIDE = "upliftdb-pool", "upliftdb-beside"
# dbt may start several steps at once, and two threads that import large libraries can deadlock.
IMPORTING = threading.Lock()


def thread_count(n_jobs: int | None = None) -> int:
    """`n_jobs` if it is positive, else OMP_NUM_THREADS, else every core."""
    if n_jobs and n_jobs > 0:
        return n_jobs
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(setting), 1) if setting.isdigit() else _cores()


def library_threads() -> int:
    """For LightGBM and BLAS. The cores are filled by calling them from several threads at once."""
    return max(1, thread_count() // 4)


def sparing_blas() -> AbstractContextManager[object]:
    """BLAS's idle threads spin, on cores that the other threads need."""
    return threadpool_limits(library_threads(), "blas")


def in_threads(
    work: Callable[[_Item], _Result], items: Iterable[_Item], n_jobs: int | None = None
) -> list[_Result]:
    items = [*items]
    # Work that waited for its own pool would wait for ever.
    if len(items) < 2 or _is_in(_POOLED):
        return [*map(work, items)]
    return list(_pool(thread_count(n_jobs), os.getpid()).map(work, items))


def side_by_side(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """For large jobs that use `in_threads` for only part of their time. Two at once keep the cores busy."""
    if len(items) < 2 or thread_count() < 2 or _is_in(_BESIDE):
        return [*map(work, items)]
    threads = ThreadPoolExecutor(2, _BESIDE)
    try:
        with sparing_blas():
            return list(threads.map(work, items))
    finally:
        threads.shutdown(cancel_futures=True)


def ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """The same items, none of which is None. A thread makes the next while this one is used."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def _is_in(pool: str) -> bool:
    return threading.current_thread().name.startswith(pool)


@functools.cache
def _cores() -> int:
    return int(cpu_count())


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child inherits no running threads."""
    return ThreadPoolExecutor(threads, _POOLED)

"""A run's scratch folder, inside its output folder and held by one run at a time."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from upliftdb.errors import StudyError


@contextlib.contextmanager
def workspace(out: Path) -> Iterator[Path]:
    """Lock `out` and lend an empty folder in it. The system frees the lock of a killed run."""
    scratch = out / ".uplift" / "run"
    with explained_write_errors(out):
        scratch.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(scratch.parent / "lock", timeout=0).acquire()
        except Timeout:
            raise StudyError(
                f"Another run is writing to {out}. Wait for it, or choose another --out."
            ) from None
        with lock:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)


@contextlib.contextmanager
def explained_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        reason = getattr(error, "strerror", None) or str(error).split("\n")[0]
        raise StudyError(
            f"Cannot write to {folder}: {reason}. Earlier results are unchanged."
        ) from None

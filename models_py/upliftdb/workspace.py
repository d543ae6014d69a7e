"""A run's scratch folder, inside its output folder and held by one run at a time."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from upliftdb.errors import StudyError


@contextlib.contextmanager
def workspace(out: Path) -> Iterator[Path]:
    """Lock `out` and lend an empty folder in it. The system frees the lock of a killed run."""
    scratch = out / ".uplift" / "run"
    try:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(scratch.parent / "lock", timeout=0):
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except Timeout:
        raise StudyError(
            f"Another run is writing to {out}. Wait for it, or choose another folder with --out."
        ) from None
    except OSError as error:
        raise StudyError(f"Cannot write to {out}: {error.strerror or error}.") from None

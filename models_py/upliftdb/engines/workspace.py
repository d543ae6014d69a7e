"""Scratch folders, which hold customers' rows and so must not outlive their use."""

from __future__ import annotations

import contextlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from upliftdb.engines.database import can_hold_database
from upliftdb.errors import StudyError

# Relative to a run's output folder.
SCRATCH = ".uplift/run"
_REMOVE_WHEN_INPUT_ENDS = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], True)"


@contextlib.contextmanager
def workspace(out: Path) -> Iterator[Path]:
    """Lock `out` and lend an empty folder. The system frees the lock of a killed run."""
    scratch = out / SCRATCH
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
                with room_for_databases(scratch) as folder:
                    yield folder
            finally:
                shutil.rmtree(scratch, ignore_errors=True)


@contextlib.contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent`, which is removed even if this process is killed.

    A small second process removes it as soon as this one ends. If both die, as in a power cut,
    the next call for the same `parent` does.
    """
    for database in list(parent.glob(".uplift-????????/build.duckdb")):
        with contextlib.suppress(OSError):
            with FileLock(database.with_name("lock"), timeout=0):
                pass
            shutil.rmtree(database.parent)
    with tempfile.TemporaryDirectory(prefix=".uplift-", dir=parent) as folder:
        remover = [sys.executable, "-I", "-S", "-c", _REMOVE_WHEN_INPUT_ENDS, folder]
        with (
            subprocess.Popen(remover, stdin=subprocess.PIPE, start_new_session=True),
            FileLock(Path(folder) / "lock"),
        ):
            yield Path(folder)


def room_for_databases(scratch: Path) -> contextlib.AbstractContextManager[Path]:
    """`scratch` itself, unless DuckDB cannot write there."""
    if can_hold_database(scratch):
        return contextlib.nullcontext(scratch)
    return temporary_folder(Path(tempfile.gettempdir()))


def staged(file: Path, scratch: Path) -> Path:
    """Move `file` to `scratch`, on the disk where it will stay, so that a rename can publish it."""
    return Path(shutil.move(file, scratch / file.name))


@contextlib.contextmanager
def explained_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        reason = getattr(error, "strerror", None) or str(error).split("\n")[0]
        raise StudyError(
            f"Cannot write to {folder}: {reason}. Earlier results are unchanged."
        ) from None

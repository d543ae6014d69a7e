"""Opening DuckDB files and naming things in them."""

from __future__ import annotations

import functools
import os
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb
from joblib import cpu_count

from upliftdb.errors import StudyError

# Superset and Evidence embed DuckDB 1.4 or 1.5, which refuse a file in the 2.0 format.
STORAGE_VERSION = "v1.0.0"
# Of the machine's or the container's memory, as in profiles.yml. The learners need the rest.
_MOST_MEMORY = "60%"
_SMALL_BYTES = 64 << 20


def connect(
    file: Path | str = ":memory:",
    read_only: bool = False,
    spill: Path | None = None,
    limit: str | None = None,
) -> duckdb.DuckDBPyConnection:
    """A private connection: DuckDB would share one per path, even after the file was replaced.

    Given a folder to `spill` into, it keeps to a memory `limit`.
    """
    database = duckdb.connect(
        config={"autoinstall_known_extensions": False, "threads": cpu_count()}
    )
    database.execute("set enable_progress_bar = false")
    if spill:
        database.execute(f"set temp_directory = {literal(str(spill / uuid.uuid4().hex))}")
        limit = limit or memory_limit()
        database.execute(f"set memory_limit = {literal(limit)}; set threads = {threads(limit)}")
    if file != ":memory:":
        try:
            attach(database, Path(file), "uplift_file", read_only)
        except duckdb.Error:
            database.close()
            raise
        database.execute("use uplift_file")
    return database


def memory_limit(columns: int = 20, sources: Iterable[Path] = (), times: float = 1) -> str:
    """What DuckDB may hold before it spills: each thread needs room for a block of wide rows."""
    wanted = times * (cpu_count() * _megabytes_a_thread(columns) + min(_size(sources) >> 20, 1000))
    return (
        os.environ.get("UPLIFT_MEMORY_LIMIT") or f"{min(round(wanted), _megabytes(_MOST_MEMORY))}MB"
    )


def threads(limit: str, columns: int = 20) -> int:
    """One for each core that this process may use, or as many as `limit` has room for."""
    return max(1, min(cpu_count(), round(_megabytes(limit) / _megabytes_a_thread(columns))))


def profile_variables(limit: str, columns: int, sources: Sequence[Path] = ()) -> dict[str, str]:
    """What makes profiles.yml keep dbt's connection to `limit`.

    On a large source, one query fills the cores and needs the whole limit.
    """
    count = threads(limit, columns)
    is_small = count > 1 and 0 < _size(sources) < _SMALL_BYTES
    return {
        "UPLIFT_MEMORY_LIMIT": limit,
        "UPLIFT_THREADS": str(count),
        "UPLIFT_MODELS_AT_ONCE": "2" if is_small else "1",
    }


def _size(sources: Iterable[Path]) -> int:
    files = [file for source in sources for file in (source, *source.rglob("*"))]
    return sum(file.stat().st_size for file in files if file.is_file())


def _megabytes_a_thread(columns: int) -> int:
    return 250 + 4 * columns


@functools.cache
def _megabytes(limit: str) -> int:
    """DuckDB reads the units, and knows how much memory a container has."""
    with connect() as database:
        try:
            database.execute(f"set memory_limit = {literal(limit)}")
        except duckdb.Error:
            raise StudyError(
                f"UPLIFT_MEMORY_LIMIT is '{limit}'. Give an amount such as 8GB."
            ) from None
        setting = "select parse_formatted_bytes(current_setting('memory_limit')) // 1_000_000"
        return database.execute(setting).fetchall()[0][0]


def can_hold_database(folder: Path) -> bool:
    """DuckDB takes a `?` for the start of a URL's query, and a backslash for a separator."""
    return not {"?", "\\"} & set(folder.resolve().as_posix())


def attach(database: duckdb.DuckDBPyConnection, file: Path, name: str, read_only: bool) -> None:
    option = "read_only" if read_only else f"storage_version '{STORAGE_VERSION}'"
    database.execute(f"attach {literal(str(file))} as {name} (type duckdb, {option})")


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"

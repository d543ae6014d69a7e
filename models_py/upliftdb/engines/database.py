"""Opening DuckDB files and naming things in them."""

from __future__ import annotations

import os
import uuid
from pathlib import Path

import duckdb
from joblib import cpu_count

# Superset and Evidence embed DuckDB 1.4 or 1.5, which refuse a file in the 2.0 format.
STORAGE_VERSION = "v1.0.0"


def connect(
    file: Path | str = ":memory:",
    read_only: bool = False,
    spill: Path | None = None,
    limit: str | None = None,
) -> duckdb.DuckDBPyConnection:
    """A private connection: DuckDB would share one per path, even after the file was replaced.

    Given a folder to `spill` into, it keeps to a memory `limit`.
    """
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("set enable_progress_bar = false")
    if spill:
        database.execute(f"set temp_directory = {literal(str(spill / uuid.uuid4().hex))}")
        database.execute(f"set memory_limit = {literal(limit or memory_limit())}")
    if file != ":memory:":
        try:
            attach(database, Path(file), "uplift_file", read_only)
        except duckdb.Error:
            database.close()
            raise
        database.execute("use uplift_file")
    return database


def memory_limit(columns: int = 20, source: Path | None = None, times: int = 1) -> str:
    """What DuckDB may hold before it spills: each thread needs room for a block of wide rows."""
    files = [] if source is None else [source, *source.rglob("*")]
    size = sum(file.stat().st_size for file in files if file.is_file())
    megabytes = cpu_count() * (250 + 4 * columns) + min(size >> 20, 1000)
    return os.environ.get("UPLIFT_MEMORY_LIMIT", f"{times * megabytes}MB")


def attach(database: duckdb.DuckDBPyConnection, file: Path, name: str, read_only: bool) -> None:
    option = "read_only" if read_only else f"storage_version '{STORAGE_VERSION}'"
    database.execute(f"attach {literal(str(file))} as {name} (type duckdb, {option})")


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"

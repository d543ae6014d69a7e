"""The stored format of results.duckdb: whose file it is, and what in it is a run's own."""

from __future__ import annotations

from pathlib import Path

import duckdb

from upliftdb.engines.database import attach, quote
from upliftdb.errors import StudyError

FORMAT_VERSION = 1
WORK = "main__work"
CONTENTS = f"{WORK}.contents"

# Working models that are stored beside the public ones: what scoring needs, then what the view
# uplift__scores reads.
MODEL_TABLES = (
    "stg_uplift__study",
    "stg_uplift__columns",
    "int_uplift__arms",
    "int_uplift__features",
    "int_uplift__spellings",
    "int_uplift__matrix_columns",
    "int_uplift__bands",
    "int_uplift__band_counts",
    "int_uplift__fitted",
    "int_uplift__terms",
    "int_uplift__recommendation",
)
SCORE_TABLES = ("int_uplift__wide_scores", "int_uplift__rankers", "int_uplift__decile_cuts")


class InUseError(StudyError):
    """Another program has the file open for writing."""


def attach_results(database: duckdb.DuckDBPyConnection, file: Path, name: str) -> None:
    """Attach a results file to read, unless it is not one or is of a later format."""
    try:
        attach(database, file, name, read_only=True)
        (version,) = database.execute(
            f"select max(format_version) from {name}.{CONTENTS}"
        ).fetchall()[0]
    except duckdb.Error as error:
        if "lock" in str(error).lower():
            raise InUseError(f"Another program has {file} open for writing.") from None
        raise StudyError(
            f"{file} was not made by upliftdb, or is damaged. Move it, or choose another --out."
        ) from None
    if version > FORMAT_VERSION:
        raise StudyError(
            f"{file} has format {version}, and this upliftdb reads up to {FORMAT_VERSION}. "
            "Upgrade upliftdb, or choose another --out."
        )


def carry_over_users_objects(database: duckdb.DuckDBPyConnection, old: str, new: str) -> None:
    """Copy whatever a user added to the old results into the new, which must still be empty."""
    own = database.execute(f"select schema_name, name, kind from {old}.{CONTENTS}").fetchall()
    (found,) = database.execute(
        """
        select count(*) from (
            select database_name from duckdb_tables()
            union all select database_name from duckdb_views() where not internal
            union all select database_name from duckdb_sequences()
            union all select database_name from duckdb_functions() where not internal
            union all select database_name from duckdb_types() where not internal
        ) where database_name = ?
        """,
        [old],
    ).fetchall()[0]
    if found > len(own):
        database.execute(f"copy from database {old} to {new}")
        for schema, name, kind in own:
            database.execute(f"drop {kind} if exists {new}.{quote(schema)}.{quote(name)}")

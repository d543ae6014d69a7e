"""The stored format of results.duckdb: whose file it is, and what in it is a run's own."""

from __future__ import annotations

import os
import re
from pathlib import Path

import duckdb

from upliftdb.engines.database import attach, quote
from upliftdb.errors import StudyError

FORMAT_VERSION = 2
WORK = "main__work"
CONTENTS = f"{WORK}.contents"

# What scoring needs: each table's tag in the stored format, and the dbt model that it holds. A model
# may be renamed freely. A change to a tag, or to a table's columns, needs a migration.
MODEL_TABLES = {
    "study": "stg_uplift__study",
    "column_types": "stg_uplift__columns",
    "codes": "stg_uplift__codes",
    "date_spans": "int_uplift__date_spans",
    "campaign_time": "int_uplift__campaign_time",
    "arms": "int_uplift__arms",
    "strata": "int_uplift__strata",
    "features": "int_uplift__features",
    "levels": "int_uplift__spellings",
    "model_inputs": "int_uplift__matrix_columns",
    "bands": "int_uplift__bands",
    "band_counts": "int_uplift__band_counts",
    "ranges": "int_uplift__ranges",
    "gaps": "int_uplift__gaps",
    "model": "int_uplift__fitted",
    "prices": "int_uplift__terms",
    "incentive_corrections": "int_uplift__incentive_corrections",
    "policy": "int_uplift__recommendation",
    "rules": "int_uplift__rule_tree",
    "allowed_harm": "int_uplift__harm_price",
    "harm_price": "int_uplift__list_harm_price",
    "cut_off": "int_uplift__cut_off",
}
# Only the stored view uplift__scores reads these, so their names are no part of the format.
SCORE_TABLES = ("int_uplift__wide_scores", "int_uplift__rankers", "int_uplift__decile_cuts")
# The public tables that have a row for each unit.
UNIT_TABLES = ("uplift__units", "uplift__scores", "uplift__matches", "uplift__audience")

# DuckDB has one exception class for every fault of a file, so its wording tells them apart.
_HELD_BY_ANOTHER = re.compile(r"IO Error: (Could not set lock on|Cannot open|File is already open)")
_HELD_HERE = re.compile(r"[\w ]+ Error: Unique file handle conflict")


class InUseError(StudyError):
    """Another connection has the file open for writing."""


def schema_of(model: str) -> str:
    return "main" if model.startswith("uplift__") else WORK


def attach_results(database: duckdb.DuckDBPyConnection, file: Path, name: str) -> int:
    """Attach results to read and return their format, unless they are foreign or too new."""
    try:
        attach(database, file, name, read_only=True)
        (version,) = database.execute(
            f"select max(format_version) from {name}.{CONTENTS}"
        ).fetchall()[0]
    except duckdb.Error as error:
        raise why_unreadable(error, file) from None
    if version > FORMAT_VERSION:
        raise StudyError(
            f"{file} has format {version}, and this upliftdb reads up to {FORMAT_VERSION}. "
            "Upgrade upliftdb, or choose another --out."
        )
    return version


def why_unreadable(error: duckdb.Error, file: Path) -> StudyError:
    if not os.access(file, os.R_OK):
        return StudyError(f"{file} is missing, or you may not read it.")
    if _HELD_BY_ANOTHER.match(str(error)):
        return InUseError(f"Another program has {file} open for writing.")
    if _HELD_HERE.match(str(error)):
        return InUseError(
            f"This program has {file} open for writing, perhaps in a notebook. Close that connection."
        )
    return StudyError(
        f"{file} was not made by upliftdb, or is damaged. Move it, or choose another --out."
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

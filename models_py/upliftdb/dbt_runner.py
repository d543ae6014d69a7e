"""Invoke dbt, in this process, on the project that ships with the package."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from upliftdb.errors import StudyError

_PACKAGE = Path(__file__).parent
# A checkout keeps the project at its root; a wheel carries it inside the package.
PROJECT = _PACKAGE / "dbt_project"
if not PROJECT.exists():
    PROJECT = _PACKAGE.parents[1] / "dbt_project"

# Called with each model's path as it starts, such as "prepare/uplift__naive.sql".
Progress = Callable[[str], None]

# The models that run SQL from the study file, and the settings that it comes from.
_USER_SQL = {"stg_uplift__typed": "derive", "stg_uplift__selected": "where"}


def invoke(
    arguments: list[str], study_file: Path, database: Path, progress: Progress | None = None
) -> Any:
    """Run one dbt command on a study. dbt's own files go beside the database."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    def on_event(event: Any) -> None:
        if progress and event.info.name == "NodeStart":
            progress(event.data.node_info.node_path)

    settings = {
        "UPLIFT_STUDY": study_file,
        "UPLIFT_DATABASE": database,
        "DBT_PROJECT_DIR": PROJECT,
        "DBT_PROFILES_DIR": PROJECT,
        "DBT_TARGET_PATH": database.parent / "target",
        "DBT_LOG_PATH": database.parent / "logs",
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    }
    try:
        with _environment({name: str(value) for name, value in settings.items()}):
            return dbtRunner(callbacks=[on_event]).invoke(arguments)
    finally:
        # dbt-duckdb would hold the file's lock until the process ends.
        if environment := DuckDBConnectionManager._ENV:
            environment.close()
        DuckDBConnectionManager.close_all_connections()


def build(
    selection: list[str], study_file: Path, database: Path, progress: Progress | None
) -> list[Any]:
    """Run `dbt build` quietly, and return the result of each node."""
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-write-json"]
    arguments = ["build", "--exclude-resource-type", "unit_test", *selection, *quiet]
    outcome = invoke(arguments, study_file, database, progress)
    if outcome.exception:
        raise outcome.exception
    return list(outcome.result.results)


def raise_failure(results: list[Any]) -> None:
    """Raise the first failure among `results`, as a StudyError if the user can fix it."""
    for result in results:
        if result.status not in ("error", "fail"):
            continue
        message = result.message or ""
        # dbt and DuckDB both flatten a Python model's exception into text.
        if found := re.search(r"StudyError: (.*)", message):
            raise StudyError(found[1].removesuffix(". Detail: Python exception: Traceback"))
        if found := re.search(r"(?:IO Error|Out of Memory Error|No space left).*", message):
            raise StudyError(f"The run ran out of room, or could not write: {found[0]}")
        if setting := _USER_SQL.get(result.node.name):
            reason = message.split("\n", 1)[-1].split("LINE ")[0].split("Candidate bindings")[0]
            raise StudyError(f"The SQL in `{setting}` fails: {' '.join(reason.split())}")
        raise RuntimeError(f"{result.node.name} failed: {message}")


@contextlib.contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    """Set variables for a while, hiding those that configure the user's other dbt projects."""
    before = {n: v for n, v in os.environ.items() if n.startswith("DBT_") or n in settings}
    for name in before:
        del os.environ[name]
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)

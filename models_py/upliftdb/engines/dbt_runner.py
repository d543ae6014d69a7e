"""Invoke dbt, in this process, on the project that ships with the package."""

from __future__ import annotations

import contextlib
import gc
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from upliftdb.engines.dbt_internals import duckdb_adapter, lean_build
from upliftdb.engines.manifest_cache import cached_manifest
from upliftdb.errors import StudyError
from upliftdb.learners.parallel import sparing_blas
from upliftdb.progress import Progress, told_to
from upliftdb.study.schema import Study

_PACKAGE = Path(__file__).parents[1]
# A checkout keeps the project at its root; a wheel carries it inside the package.
PROJECT = _PACKAGE / "dbt_project"
if not PROJECT.exists():
    PROJECT = _PACKAGE.parents[1] / "dbt_project"

# The models that first run the SQL of `where` and `derive`.
_USER_SQL = (
    "stg_uplift__typed",
    "stg_uplift__rows",
    "stg_uplift__joined",
    "stg_uplift__new_joined",
    "stg_uplift__new_typed",
    "stg_uplift__new_units",
    "int_uplift__new_findings",
    "int_uplift__new_limits",
)
_QUIET = ["--log-level", "none", "--log-level-file", "none", "--no-write-json"]
# dbt keeps its adapter and settings in globals.
_ONE_AT_A_TIME = threading.Lock()


def invoke(
    arguments: list[str],
    study: Study,
    database: Path,
    progress: Progress | None = None,
    env: Mapping[str, str] | None = None,
    is_quiet: bool = False,
) -> Any:
    """Run one dbt command on a study. dbt's own files go beside the database."""
    from dbt.cli.main import dbtRunner

    def parse() -> Any:
        outcome = dbtRunner().invoke(["parse", *_QUIET])
        if outcome.exception:
            raise outcome.exception
        return outcome.result

    study_file = database.with_name("study.json")
    study_file.write_text(study.model_dump_json(), encoding="utf-8")
    settings = {
        "UPLIFT_STUDY": study_file,
        "UPLIFT_DATABASE": database,
        "DBT_PROJECT_DIR": PROJECT,
        "DBT_PROFILES_DIR": PROJECT,
        "DBT_TARGET_PATH": database.parent / "target",
        "DBT_LOG_PATH": database.parent / "logs",
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        **(env or {}),
    }
    variant = f"{database.name} {settings.get('DBT_TARGET')} {settings.get('UPLIFT_SCHEMA')}"
    variables = {name: str(value) for name, value in settings.items()}
    with _ONE_AT_A_TIME, _environment(variables), duckdb_adapter(database), _tuned():
        if not is_quiet:
            return dbtRunner().invoke(arguments)
        manifest = cached_manifest(PROJECT, variant, parse)
        with lean_build(), told_to(progress):
            return dbtRunner(manifest).invoke([*arguments, *_QUIET])


def build(
    selection: str,
    study: Study,
    database: Path,
    progress: Progress | None = None,
    env: Mapping[str, str] | None = None,
) -> list[Any]:
    """Run `dbt build` quietly, and return the result of each node. No model may exist yet."""
    env = {"UPLIFT_SCRATCH": "1", "UPLIFT_MODELS_AT_ONCE": "1", **(env or {})}
    arguments = ["build", "--exclude-resource-type", "unit_test", "--select", selection]
    skipped = " ".join(f"tag:{tag}" for tag in sorted(skipped_tags(study)))
    arguments += ["--exclude", skipped, "--indirect-selection", "buildable"]
    outcome = invoke(arguments, study, database, progress, env, is_quiet=True)
    if outcome.exception:
        raise outcome.exception
    return list(outcome.result.results)


def skipped_tags(study: Study) -> set[str]:
    """The key tests check the project's SQL, not the user's data, so they are left to `dbt test`.
    Only a dbt project keeps a history of lists. No model reads the joins of a study that has none."""
    return {"uplift_keys", "uplift_history"} | (set() if study.has_sides else {"uplift_joins"})


def raise_failure(results: list[Any]) -> None:
    """Raise the first failure among `results`, as a StudyError if the user can fix it."""
    for result in results:
        if result.status not in ("error", "fail"):
            continue
        message = result.message or ""
        # dbt and DuckDB both flatten a Python model's exception into text.
        if found := re.search(r"StudyError: (.*)", message):
            raise StudyError(found[1].split(". Detail: Python exception")[0])
        if found := re.search(r"Error: (.*(?:[Pp]arquet|TProtocolException|Snappy).*)", message):
            raise StudyError(f"Cannot read the data file: {found[1]}")
        if found := re.search(r"(?:IO Error|Out of Memory Error|No space left).*", message):
            raise StudyError(
                f"The run ran out of room: {found[0]} Free some disk, or raise UPLIFT_MEMORY_LIMIT."
            )
        if remedy := result.node.config.meta.get("remedy"):
            raise StudyError(remedy)
        if result.node.name in _USER_SQL:
            reason = message.split("\n", 1)[-1].split("LINE ")[0].split("Candidate bindings")[0]
            reason = " ".join(reason.split()).rstrip(".!")
            if "Parser" in reason:
                reason += ". Put double quotes round names with spaces or signs"
            raise StudyError(f"The SQL in `where` or `derive` fails: {reason}.")
        raise RuntimeError(f"{result.node.name} failed: {message}")


@contextlib.contextmanager
def _tuned() -> Iterator[None]:
    """dbt makes millions of objects that are not worth scanning for garbage. And a thread that comes
    back from DuckDB or LightGBM should not wait long for its turn."""
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(100_000)
    sys.setswitchinterval(0.0005)
    try:
        with sparing_blas():
            yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)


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

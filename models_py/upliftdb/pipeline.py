"""A whole run: validate the study, build it with dbt, publish the results."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from upliftdb import dbt_runner
from upliftdb.database import connect
from upliftdb.dbt_runner import Progress
from upliftdb.errors import StudyError
from upliftdb.loading import open_source
from upliftdb.loading.header import Wanted
from upliftdb.loading.stored import write_frame
from upliftdb.publishing import publish
from upliftdb.results import Results
from upliftdb.study import Study
from upliftdb.study_file import parse_study, read_study
from upliftdb.workspace import workspace

_FRAME_FILE = "DataFrame.parquet"


def run(
    study: str | os.PathLike[str] | Mapping[str, Any] | Study,
    out: str | os.PathLike[str] | None = None,
    *,
    progress: Progress | None = None,
) -> Results:
    """Run a study and publish its results in `out`, by default `build/<name>`.

    `study` is the path of a study file, or a dict of the same settings, whose `source` may be a
    DataFrame. A bad study, bad input or a failed check raises StudyError, and leaves earlier
    results as they were.
    """
    frame = None
    if isinstance(study, Mapping):
        if hasattr(study.get("source"), "to_parquet"):
            frame, study = study["source"], {**study, "source": _FRAME_FILE}
        study = parse_study(study, Path.cwd())
    elif not isinstance(study, Study):
        study = read_study(Path(study))
    folder = output_folder(study, out)

    with workspace(folder) as scratch:
        if frame is not None:
            study.source.path = scratch / _FRAME_FILE
            write_frame(frame, study.source.path)
        _check_header(study)
        build = scratch / "build.duckdb"
        results = dbt_runner.build([], _save(study, scratch), build, progress)
        _raise_failed_checks(build, results)
        dbt_runner.raise_failure(results)
        if progress:
            progress("publish")
        publish(build, [r.node for r in results if r.node.resource_type == "model"], folder)
    return Results(folder)


def run_dbt(study: Study, out: Path | None, arguments: list[str]) -> bool:
    """Run any dbt command on a study, in a database of its own, and say whether it succeeded."""
    folder = output_folder(study, out) / "dbt"
    folder.mkdir(parents=True, exist_ok=True)
    outcome = dbt_runner.invoke(arguments, _save(study, folder), folder / "uplift.duckdb")
    if outcome.exception:
        raise StudyError(f"dbt failed: {outcome.exception}")
    return bool(outcome.success)


def output_folder(study: Study, out: str | os.PathLike[str] | None) -> Path:
    return Path(out or Path("build") / study.name).expanduser().resolve()


def _check_header(study: Study) -> None:
    """Refuse a missing file or column before dbt takes its seconds to start."""
    wanted = Wanted.by(study)
    table = open_source(study.source, wanted)
    wanted.locate(table.schema.names, table.label)


def _save(study: Study, folder: Path) -> Path:
    file = folder / "study.json"
    file.write_text(study.model_dump_json(), encoding="utf-8")
    return file


def _raise_failed_checks(build: Path, results: list[Any]) -> None:
    if not any(r.node.name == "uplift__checks" and r.status == "success" for r in results):
        return
    with connect(build, read_only=True) as database:
        raise_failures(database.table("uplift__checks"))


def raise_failures(checks: Any) -> None:
    """Raise the messages of the failed rows in `uplift__checks`, if there are any."""
    failed = [row[0] for row in checks.filter("status = 'fail'").select("message").fetchall()]
    if failed:
        rest = [f"... and {len(failed) - 8} more."] if len(failed) > 8 else []
        raise StudyError("\n".join(failed[:8] + rest))

"""A whole run: validate the study, build it with dbt, publish the results."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from upliftdb.engines import dbt_runner
from upliftdb.engines.database import can_hold_database, connect, memory_limit, profile_variables
from upliftdb.engines.workspace import workspace
from upliftdb.errors import StudyError, raise_findings
from upliftdb.loading import frames, open_source
from upliftdb.loading.files import matches
from upliftdb.loading.header import Wanted
from upliftdb.progress import Progress
from upliftdb.results import exports, store
from upliftdb.results.migrations import in_current_format
from upliftdb.results.publishing import publish, refuse_to_overwrite
from upliftdb.results.reader import Results
from upliftdb.steps import step
from upliftdb.study.file import parse_study, read_study
from upliftdb.study.schema import Study
from upliftdb.study.sections import Source

StudyLike = str | os.PathLike[str] | Mapping[str, Any] | Study


def run(
    study: StudyLike,
    out: str | os.PathLike[str] | None = None,
    *,
    progress: Progress | None = None,
) -> Results:
    """Run a study and publish its results in `out`, by default `build/<name>`.

    `study` is the path of a study file, or a dict of the same settings, whose `source` may be a
    DataFrame of pandas, Polars or Arrow. A bad study, bad input or a failed check raises
    StudyError, and leaves earlier results as they were.
    """
    settings, frame = resolve(study)
    folder = output_folder(settings, out)
    if frame is None:
        _check_header(settings)
    own = [settings.source] if frame is None else []
    refuse_to_overwrite(folder, source_paths(*settings.side_sources(), *own))

    with workspace(folder) as scratch:
        if frame is not None:
            settings.source.path = frames.write_frame(frame, settings, scratch)
            _check_header(settings)
        frames.write_sides(settings, scratch)
        build = scratch / "build.duckdb"
        nodes, limit = _build(settings, build, progress)
        raise_failed_checks(build, nodes)
        dbt_runner.raise_failure(nodes)
        if progress:
            progress("publish")
        return Results(folder, kept_list=publish(build, nodes, folder, limit))


def run_dbt(study: Study, out: Path | None, arguments: list[str]) -> bool:
    """Run any dbt command on a study, in a database of its own, and say whether it succeeded."""
    folder = output_folder(study, out) / "dbt"
    if not can_hold_database(folder):
        raise StudyError(f"DuckDB cannot write under a '?', as in {folder}. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    outcome = dbt_runner.invoke(arguments, study, folder / "uplift.duckdb")
    if outcome.exception:
        raise StudyError(f"dbt failed: {outcome.exception}")
    return bool(outcome.success)


def export(out: Path) -> Path | None:
    """Make the files beside results.duckdb again. Gives the new name of a list that this replaced."""
    results = Results(out)
    if not results.database.exists():
        raise StudyError(f"There are no results in {out}.")
    with workspace(out) as scratch:
        results = Results(in_current_format(results.database, scratch).parent)
        exports.write(
            results, scratch, memory_limit(len(results.query("from uplift__units limit 0").columns))
        )
        return exports.move_into_place(scratch, out)


def resolve(study: StudyLike) -> tuple[Study, Any]:
    """The validated study, and its DataFrame if its source is one."""
    if isinstance(study, Study):
        return study, None
    if not isinstance(study, Mapping):
        return read_study(Path(study)), None
    found: dict[str, Any] = {}

    def without_frames(value: Any) -> Any:
        if frames.is_frame(value):
            found[name := f"{len(found)}.{frames.FILE}"] = value
            return name
        if isinstance(value, Mapping):
            return {key: without_frames(each) for key, each in value.items()}
        return list(map(without_frames, value)) if isinstance(value, list) else value

    frame = study["source"] if frames.is_frame(study.get("source")) else None
    own = {} if frame is None else {"source": frames.FILE}
    settings = parse_study(without_frames({**study, **own}), Path.cwd())
    for source in settings.side_sources():
        if isinstance(source.path, Path) and source.path.name in found:
            source._frame = (lambda rows: lambda: rows)(found[source.path.name])
    return settings, frame


def source_paths(*sources: Source) -> list[Path]:
    """The files and folders that they read."""
    places = [place for each in sources if each.path or each.database for place in each.places]
    return [path for place in places for path in matches(place) or [place]]


def output_folder(study: Study, out: str | os.PathLike[str] | None) -> Path:
    folder = Path(out or Path("build") / study.name).expanduser().resolve()
    if "\\" in folder.as_posix():
        raise StudyError(
            f"DuckDB cannot open files under a '\\', as in {folder}. Use another --out."
        )
    return folder


def _build(study: Study, build: Path, progress: Progress | None) -> tuple[list[Any], str]:
    """The result of each node, and the memory limit that served. Not every query can spill."""
    sources = source_paths(study.source, *study.side_sources())

    def on_news(news: str) -> None:
        if news == "stg_uplift__columns":
            # The learners take a second to load, which DuckDB is about to spend on the source.
            threading.Thread(target=step, args=["int_uplift__fitted"]).start()
        if progress:
            progress(news)

    limits = (memory_limit(len(study.columns()), sources, times) for times in (1, 4))
    for limit in dict.fromkeys(limits):
        build.unlink(missing_ok=True)
        env = profile_variables(limit, len(study.columns()), sources)
        nodes = dbt_runner.build("tag:uplift_train", study, build, on_news, env)
        if not any("Out of Memory Error" in (node.message or "") for node in nodes):
            break
    return nodes, limit


def _check_header(study: Study) -> None:
    """Refuse a missing file or column before dbt takes its seconds to start."""
    wanted = Wanted.by(study)
    table = open_source(study.source, wanted)
    if not study.has_sides:
        wanted.locate(table.schema.names, table.label)


def raise_failed_checks(build: Path, nodes: list[Any]) -> None:
    """Faults in the input come first: they may have broken a model before uplift__checks."""
    built = {result.node.name for result in nodes if result.status == "success"}
    for table in (f"{store.WORK}.int_uplift__input_findings", "main.uplift__checks"):
        if table.split(".")[1] in built and "int_uplift__fitted" not in built:
            with connect(build, read_only=True) as database:
                raise_findings(database.table(table).to_arrow_table().to_pylist())

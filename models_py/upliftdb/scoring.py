"""Score new rows with a stored model, by running the scoring models of the dbt project."""

from __future__ import annotations

import contextlib
import glob
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet

from upliftdb.engines import dbt_runner
from upliftdb.engines.database import attach, connect, literal, memory_limit, profile_variables
from upliftdb.engines.workspace import (
    explained_write_errors,
    room_for_databases,
    staged,
    temporary_folder,
)
from upliftdb.errors import StudyError
from upliftdb.loading import frames
from upliftdb.pipeline import StudyLike, output_folder, resolve, source_paths
from upliftdb.report.lists import drift_notes, kept_list_notes
from upliftdb.results import store
from upliftdb.results.exports import keep_replaced, write_csv
from upliftdb.results.migrations import in_current_format
from upliftdb.results.reader import DATABASE, PREFIX
from upliftdb.study.file import parse_source
from upliftdb.study.schema import Study
from upliftdb.study.sections import Source

Folder = str | os.PathLike[str] | None
Reader = Callable[[str], list[dict[str, Any]]]
_IN_INPUT_ORDER = f"""
    select scored.* from listed as scored
    join {store.WORK}.stg_uplift__new_rows using (unit_id) order by row_id
"""


@dataclass(frozen=True)
class Scored:
    """What was written to `file`: by best arm, its units, those sent it, and their predicted cost
    and profit; the rows of uplift__drift; the number of units with each status; how the rows were
    read; and the new name of any list that was there before."""

    file: Path
    policy: str
    arms: list[dict[str, Any]]
    drift: list[dict[str, Any]]
    statuses: dict[str, int]
    reading: str
    kept_list: Path | None


def score(
    study: StudyLike,
    new_rows: Any,
    to: Folder = None,
    out: Folder = None,
    *,
    budget: float | None = None,
    max_size: int | None = None,
    salt: str | None = None,
    as_of: date | str | None = None,
) -> Any:
    """Apply the model and the policy stored in `out` to new rows.

    `new_rows` is a DataFrame, or whatever a study's `source` may be. The list is written to `to`,
    a .csv or .parquet. A DataFrame's list comes back as one of the same kind, row for row.
    Otherwise the result is a summary, `Scored`, or without `to` a pandas DataFrame.
    """
    frame = new_rows if frames.is_frame(new_rows) else None
    place = frames.FILE if frame is not None else new_rows
    settings = for_scoring(study, place, budget=budget, max_size=max_size, salt=salt, as_of=as_of)
    file = checked_target(settings, to, out)
    results = stored_results(settings, out)

    parent = file.parent if file else Path(tempfile.gettempdir())
    with (
        build_on_model(results, settings, "tag:uplift_score", parent, frame) as build,
        connect(build.file, read_only=True, spill=build.file.parent, limit=build.limit) as database,
    ):
        database.execute(f"set threads = {build.threads}")
        listed = literal(str(build.file.with_name("list.parquet")))
        database.execute(f"copy uplift__scored to {listed} (format parquet)")
        database.execute(
            f"create temp view listed as from read_parquet({glob.escape(listed)}, hive_partitioning = false)"
        )
        scored = summary(_reader(database), "listed", "uplift__drift", store.WORK)
        if frame is not None or not file:
            table = database.sql(_IN_INPUT_ORDER).to_arrow_table()
        kept = _write(database, file, build.file.parent, build.scratch) if file else None
        if file and frame is None:
            return replace(scored, file=file, kept_list=kept)
    for note in drift_notes(scored.drift) + kept_list_notes(kept):
        warnings.warn(note, stacklevel=2)
    return table.to_pandas() if frame is None else frames.like(frame, table)


@dataclass(frozen=True)
class Build:
    file: Path
    # A folder from which a rename can publish a file.
    scratch: Path
    limit: str
    threads: int


@contextlib.contextmanager
def build_on_model(
    results: Path,
    study: Study,
    selection: str,
    parent: Path,
    frame: Any = None,
    env: dict[str, str] | None = None,
) -> Iterator[Build]:
    """Build dbt models on a copy of the stored model, in a temporary folder in `parent`."""
    assert study.score
    with explained_write_errors(parent):
        parent.mkdir(parents=True, exist_ok=True)
        with temporary_folder(parent) as scratch, room_for_databases(scratch) as folder:
            build = folder / "build.duckdb"
            _copy_model(results, build)
            if frame is not None:
                study.score.path = frames.write_frame(frame, study, folder)
            frames.write_sides(study, folder)
            logs = source_paths(*study.side_sources())
            limit = memory_limit(len(study.features), logs)
            env = (
                profile_variables(limit, len(study.features))
                | {"UPLIFT_STREAMED": "1"}
                | (env or {})
            )
            if study.economics.budget is None and not (
                study.cluster or logs or study.audience.max_size
            ):
                # Such a list joins nothing large, and its one sort can spill.
                env["UPLIFT_MEMORY_LIMIT"] = limit = memory_limit(len(study.features), times=0.5)
            nodes = dbt_runner.build(selection, study, build, env=env)
            dbt_runner.raise_failure(nodes)
            yield Build(build, scratch, limit, int(env["UPLIFT_THREADS"]))


def stored_results(study: Study, out: Folder) -> Path:
    results = output_folder(study, out) / DATABASE
    if not results.exists():
        raise StudyError(
            f"There is no model in {results.parent}. Run the study first, or pass --out."
        )
    return results


def for_scoring(
    study: StudyLike,
    new_rows: Any,
    *,
    budget: float | None = None,
    max_size: int | None = None,
    salt: str | None = None,
    as_of: Any = None,
) -> Study:
    """The study, with the rows to score and the settings that this scoring changes."""
    if isinstance(new_rows, Source):
        new_rows = new_rows.model_dump(exclude_defaults=True)
    place = new_rows if isinstance(new_rows, dict) else {"path": new_rows}
    source = parse_source(place | ({"as_of": as_of} if as_of else {}))
    settings = resolve(study)[0].model_copy(deep=True, update={"score": source})
    settings.audience.salt = salt or settings.audience.salt
    if max_size is not None:
        if max_size < 1:
            raise StudyError("--max-size must be 1 or more.")
        settings.audience.max_size = max_size
    if budget is not None:
        if not 0 <= budget < 1e300 or not (
            settings.economics.contact_cost or settings.economics.incentive
        ):
            raise StudyError("A budget must be 0 or more, and needs costs under `economics`.")
        settings.economics.budget = budget
    return settings


def checked_target(study: Study, to: Folder, out: Folder) -> Path | None:
    if not to:
        return None
    file, results = Path(to).expanduser().resolve(), output_folder(study, out) / DATABASE
    if file.suffix.lower() not in (".csv", ".parquet"):
        raise StudyError(f"--to must end in .csv or .parquet, and {file.name} does not.")
    is_published = file == results.with_name("audience.csv") or (
        file.parent == results.with_name("parquet") and file.name.startswith(PREFIX)
    )
    sources = [
        place
        for place in (study.source, study.score, *study.join, *(log.source for log in study.events))
        if place and place.path
    ]
    if is_published or any(file.is_relative_to(p) for each in sources for p in source_paths(each)):
        raise StudyError(
            f"--to would overwrite {file}, which is an input or a result. Choose another."
        )
    return file


def _copy_model(results: Path, build: Path) -> None:
    with connect() as database:
        store.attach_results(database, in_current_format(results, build.parent), "stored")
        attach(database, build, "build", read_only=False)
        database.execute(f"create schema build.{store.WORK}")
        for tag, model in store.MODEL_TABLES.items():
            database.execute(
                f"create table build.{store.WORK}.{model} as from stored.{store.WORK}.{tag}"
            )


def write_list(rows: pa.Table, file: Path) -> Path | None:
    """Gives the new name of any list that was there."""
    with explained_write_errors(file.parent):
        file.parent.mkdir(parents=True, exist_ok=True)
        with (
            temporary_folder(file.parent) as scratch,
            room_for_databases(scratch) as folder,
            connect() as database,
        ):
            database.from_arrow(rows).create_view("listed")
            pyarrow.parquet.write_table(rows, folder / "list.parquet")
            return _write(database, file, folder, scratch)


def _write(
    database: duckdb.DuckDBPyConnection, file: Path, folder: Path, scratch: Path
) -> Path | None:
    """`folder` already has the view `listed` as list.parquet."""
    side = folder / f"list{file.suffix.lower()}"
    if side.suffix == ".csv":
        write_csv(database, "from listed", side)
    side = staged(side, scratch)
    kept = keep_replaced(file, side)
    side.replace(file)
    return kept


def _reader(database: duckdb.DuckDBPyConnection) -> Reader:
    return lambda query: database.sql(query).to_arrow_table().to_pylist()


def summary(rows: Reader, listed: str, drifted: str, work: str) -> Scored:
    """From uplift__scored, uplift__drift and the schema of the working tables, on either engine."""
    policy, arms, drift, counts, reading = (
        rows(query)
        for query in (
            f"select policy from {work}.int_uplift__recommendation",
            "select best_arm, count(*) as n, count(*) filter (where send_arm = best_arm) as n_sent, "
            "sum(if(send_arm = best_arm, expected_cost, 0)) as cost, "
            "sum(if(send_arm = best_arm, expected_profit, 0)) as profit "
            f"from {listed} group by best_arm order by best_arm",
            f"select * from {drifted}",
            f"select status, count(*) as n from {listed} group by status",
            f"select message from {work}.stg_uplift__new_reading",
        )
    )
    statuses = {row["status"]: row["n"] for row in counts}
    return Scored(Path(), policy[0]["policy"], arms, drift, statuses, reading[0]["message"], None)

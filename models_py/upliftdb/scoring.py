"""Score new rows with a stored model, by running the scoring models of the dbt project."""

from __future__ import annotations

import os
import tempfile
import warnings
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import duckdb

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

_IN_INPUT_ORDER = f"""
    select scored.* from uplift__scored as scored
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
    to: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    budget: float | None = None,
    salt: str | None = None,
    as_of: date | str | None = None,
) -> Any:
    """Apply the model and the policy stored in `out` to new rows.

    `new_rows` is a DataFrame, or whatever a study's `source` may be. The list is written to `to`,
    a .csv or .parquet. A DataFrame's list comes back as one of the same kind, row for row.
    Otherwise the result is a summary, `Scored`, or without `to` a pandas DataFrame.
    """
    frame = new_rows if frames.is_frame(new_rows) else None
    settings = _settings(study, frames.FILE if frame is not None else new_rows, budget, salt, as_of)
    assert settings.score
    results = output_folder(settings, out) / DATABASE
    file = Path(to).expanduser().resolve() if to else None
    if file:
        _refuse_bad_target(settings, file, results)
    if not results.exists():
        raise StudyError(
            f"There is no model in {results.parent}. Run the study first, or pass --out."
        )

    parent = file.parent if file else Path(tempfile.gettempdir())
    with explained_write_errors(parent):
        parent.mkdir(parents=True, exist_ok=True)
        with temporary_folder(parent) as scratch, room_for_databases(scratch) as folder:
            build = folder / "build.duckdb"
            _copy_model(results, build)
            if frame is not None:
                settings.score.path = frames.write_frame(frame, settings, folder)
            limit = memory_limit(len(settings.features))
            env = profile_variables(limit, len(settings.features))
            dbt_runner.raise_failure(dbt_runner.build("tag:uplift_score", settings, build, env=env))
            with connect(build, read_only=True, spill=folder, limit=limit) as database:
                kept = _write(database, file, folder, scratch) if file else None
                scored = _summary(database, file or Path(), kept)
                if file and frame is None:
                    return scored
                table = database.sql(_IN_INPUT_ORDER).to_arrow_table()
    for note in drift_notes(scored.drift) + kept_list_notes(kept):
        warnings.warn(note, stacklevel=2)
    return table.to_pandas() if frame is None else frames.like(frame, table)


def _settings(
    study: StudyLike, new_rows: Any, budget: float | None, salt: str | None, as_of: Any
) -> Study:
    if isinstance(new_rows, Source):
        new_rows = new_rows.model_dump(exclude_defaults=True)
    place = new_rows if isinstance(new_rows, dict) else {"path": new_rows}
    source = parse_source(place | ({"as_of": as_of} if as_of else {}))
    settings = resolve(study)[0].model_copy(deep=True, update={"score": source})
    settings.audience.salt = salt or settings.audience.salt
    if budget is not None:
        if not 0 <= budget < 1e300 or not (
            settings.economics.contact_cost or settings.economics.incentive
        ):
            raise StudyError("A budget must be 0 or more, and needs costs under `economics`.")
        settings.economics.budget = budget
    return settings


def _refuse_bad_target(study: Study, file: Path, results: Path) -> None:
    if file.suffix.lower() not in (".csv", ".parquet"):
        raise StudyError(f"--to must end in .csv or .parquet, and {file.name} does not.")
    is_published = file == results.with_name("audience.csv") or (
        file.parent == results.with_name("parquet") and file.name.startswith(PREFIX)
    )
    sources = [place for place in (study.source, study.score) if place and place.path]
    if is_published or any(file.is_relative_to(p) for each in sources for p in source_paths(each)):
        raise StudyError(
            f"--to would overwrite {file}, which is an input or a result. Choose another."
        )


def _copy_model(results: Path, build: Path) -> None:
    with connect() as database:
        store.attach_results(database, in_current_format(results, build.parent), "stored")
        attach(database, build, "build", read_only=False)
        database.execute(f"create schema build.{store.WORK}")
        for tag, model in store.MODEL_TABLES.items():
            database.execute(
                f"create table build.{store.WORK}.{model} as from stored.{store.WORK}.{tag}"
            )


def _write(
    database: duckdb.DuckDBPyConnection, file: Path, folder: Path, scratch: Path
) -> Path | None:
    side = folder / f"scores{file.suffix}"
    if file.suffix.lower() == ".csv":
        write_csv(database, "from uplift__scored", side)
    else:
        database.execute(f"copy uplift__scored to {literal(str(side))} (format parquet)")
    side = staged(side, scratch)
    kept = keep_replaced(file, side)
    side.replace(file)
    return kept


def _summary(database: duckdb.DuckDBPyConnection, file: Path, kept: Path | None) -> Scored:
    policy, arms, drift, counts, reading = (
        database.sql(query).to_arrow_table().to_pylist()
        for query in (
            f"select policy from {store.WORK}.int_uplift__recommendation",
            "select best_arm, count(*) as n, count(*) filter (send_arm = best_arm) as n_sent, "
            "sum(if(send_arm = best_arm, expected_cost, 0)) as cost, "
            "sum(if(send_arm = best_arm, expected_profit, 0)) as profit "
            "from uplift__scored group by best_arm order by best_arm",
            "from uplift__drift",
            "select status, count(*) as n from uplift__scored group by status",
            f"select message from {store.WORK}.stg_uplift__new_reading",
        )
    )
    statuses = {row["status"]: row["n"] for row in counts}
    return Scored(file, policy[0]["policy"], arms, drift, statuses, reading[0]["message"], kept)

"""Score new rows with a stored model, by running the scoring models of the dbt project."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from upliftdb.engines import dbt_runner
from upliftdb.engines.database import attach, connect, literal, memory_limit, profile_variables
from upliftdb.engines.workspace import (
    explained_write_errors,
    room_for_databases,
    staged,
    temporary_folder,
)
from upliftdb.errors import StudyError
from upliftdb.pipeline import StudyLike, output_folder, resolve
from upliftdb.results import store
from upliftdb.results.exports import write_csv
from upliftdb.results.migrations import in_current_format
from upliftdb.results.reader import DATABASE, PREFIX
from upliftdb.study.schema import Study
from upliftdb.study.sections import Source


@dataclass(frozen=True)
class Scored:
    """What was written to `file`: by best arm, its units, those sent it, and their predicted cost
    and profit; the rows of uplift__drift; and the number of units with each status."""

    file: Path
    policy: str
    arms: list[dict[str, Any]]
    drift: list[dict[str, Any]]
    statuses: dict[str, int]


def score(
    study: StudyLike,
    new_rows: str | os.PathLike[str] | Source,
    to: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    budget: float | None = None,
    salt: str | None = None,
) -> Scored:
    """Apply the model and the policy stored in `out` to new rows, and write a .csv or .parquet."""
    settings, _ = resolve(study)
    file, results = Path(to).expanduser().resolve(), output_folder(settings, out) / DATABASE
    if not isinstance(new_rows, Source):
        new_rows = Source(path=Path(new_rows).expanduser().resolve())
    settings = settings.model_copy(deep=True, update={"score": new_rows})
    settings.audience.salt = salt or settings.audience.salt
    if budget is not None:
        if not 0 <= budget < 1e300 or not (
            settings.economics.contact_cost or settings.economics.incentive
        ):
            raise StudyError("A budget must be 0 or more, and needs costs under `economics`.")
        settings.economics.budget = budget
    _refuse_bad_paths(settings, file, results)

    with explained_write_errors(file.parent):
        file.parent.mkdir(parents=True, exist_ok=True)
        with temporary_folder(file.parent) as scratch, room_for_databases(scratch) as folder:
            build = folder / "build.duckdb"
            _copy_model(results, build)
            limit = memory_limit(len(settings.features))
            env = profile_variables(limit, len(settings.features))
            dbt_runner.raise_failure(dbt_runner.build("tag:uplift_score", settings, build, env=env))
            return _write(build, file, limit, scratch)


def _refuse_bad_paths(study: Study, file: Path, results: Path) -> None:
    if file.suffix.lower() not in (".csv", ".parquet"):
        raise StudyError(f"--to must end in .csv or .parquet, and {file.name} does not.")
    is_published = file == results.with_name("audience.csv") or (
        file.parent == results.with_name("parquet") and file.name.startswith(PREFIX)
    )
    inputs = [place.path for place in (study.source, study.score) if place and place.path]
    if is_published or any(map(file.is_relative_to, inputs)):
        raise StudyError(
            f"--to would overwrite {file}, which is an input or a result. Choose another."
        )
    if not results.exists():
        raise StudyError(
            f"There is no model in {results.parent}. Run the study first, or pass --out."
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


def _write(build: Path, file: Path, limit: str, scratch: Path) -> Scored:
    side = build.with_name(f"scores{file.suffix}")
    with connect(build, read_only=True, spill=build.parent, limit=limit) as database:
        if file.suffix.lower() == ".csv":
            write_csv(database, "from uplift__scored", side)
        else:
            database.execute(f"copy uplift__scored to {literal(str(side))} (format parquet)")
        policy, arms, drift, counts = (
            database.sql(query).to_arrow_table().to_pylist()
            for query in (
                f"select policy from {store.WORK}.int_uplift__recommendation",
                "select best_arm, count(*) as n, count(*) filter (send_arm = best_arm) as n_sent, "
                "sum(if(send_arm = best_arm, expected_cost, 0)) as cost, "
                "sum(if(send_arm = best_arm, expected_profit, 0)) as profit "
                "from uplift__scored group by best_arm order by best_arm",
                "from uplift__drift",
                "select status, count(*) as n from uplift__scored group by status",
            )
        )
    staged(side, scratch).replace(file)
    return Scored(file, policy[0]["policy"], arms, drift, {r["status"]: r["n"] for r in counts})

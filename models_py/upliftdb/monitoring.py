"""Judge a stored model on a later campaign: score its rows, then evaluate those scores as a study's are."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from upliftdb import pipeline, scoring
from upliftdb.engines import dbt_runner
from upliftdb.engines.database import attach, connect, memory_limit, profile_variables
from upliftdb.engines.workspace import SCRATCH, staged, workspace
from upliftdb.errors import StudyError
from upliftdb.loading import frames, open_source
from upliftdb.loading.header import Wanted
from upliftdb.results import exports, store
from upliftdb.results.migrations import in_current_format
from upliftdb.results.reader import DATABASE, Results
from upliftdb.steps.sides import list_aliases
from upliftdb.study.schema import Study
from upliftdb.study.sections import Audience, Economics, Source
from upliftdb.study.selection import where_roles

_PROMISES = f"{store.WORK}.promises"
_PILOT = f"""
    select effects.outcome, arm_key, effects.se / sqrt(greatest(coalesce(chosen, 1), 0.05)) as se,
        qini, verdict.se as qini_se
    from uplift__effects as effects
    join uplift__verdict as verdict using (outcome, arm)
    join {store.WORK}.arms using (arm)
    left join (
        select best_arm as arm, sum(n) / sum(sum(n)) over () as chosen from uplift__list_summary group by 1
    ) using (arm)
    where is_headline and estimand = 'ate'
"""


def evaluate(
    study: pipeline.StudyLike, campaign: Any, out: scoring.Folder = None, *, name: str | None = None
) -> pd.DataFrame:
    """The campaign's rows of uplift__monitoring, which are also added to the results in `out`.

    `campaign` is a DataFrame or a source. It is laid out as the study's source is, or is a sent list.
    """
    frame = campaign if frames.is_frame(campaign) else None
    settings = scoring.for_scoring(study, frames.FILE if frame is not None else campaign)
    stored = scoring.stored_results(settings, out)
    assert settings.score
    with workspace(stored.parent) as scratch:
        if frame is not None:
            settings.score.path = frames.write_frame(frame, None, scratch)
        frames.write_sides(settings, scratch)
        header = open_source(settings.score, Wanted.by(settings)).schema.names
        results = Results(in_current_format(stored, scratch).parent)
        judging = _request(settings, results, header) | {"campaign": name or _name(settings.score)}
        build = scratch / "evaluation" / "build.duckdb"
        build.parent.mkdir()
        judging["drifted"] = _promise(settings, results.database, judging, build)
        rows = _judge(_as_study(settings, header, judging), judging, build)
        _record(rows, results.database, stored.parent, scratch)
    return rows.to_pandas()


def _name(source: Source) -> str:
    return source.table or source.places[0].name.split(".")[0]


def _request(study: Study, results: Results, header: list[str]) -> dict[str, Any]:
    """The deployed model predicts the decision's outcome, the one that is paid for, and the guarded ones."""
    money, names = study.economics, [outcome.column for outcome in study.outcomes]
    paid = money.incentive.per if money.incentive else None
    guarded = [outcome.column for outcome in study.outcomes if outcome.guardrail is not None]
    judged = [*dict.fromkeys(filter(None, [money.outcome or names[0], paid, *guarded]))]
    return {
        "run_id": results.rows("select run_id from uplift__naive")[0]["run_id"],
        "outcomes": [names.index(outcome) for outcome in judged],
        "paid": judged.index(paid) if paid else None,
        "aliases": list_aliases(study) if Wanted().is_in("send_arm", header) else {},
        "table": _PROMISES,
        "pilot": [
            [judged.index(row.pop("outcome")), *row.values()]
            for row in results.rows(_PILOT)
            if row["outcome"] in judged
        ],
    }


def _promise(study: Study, model: Path, judging: dict[str, Any], build: Path) -> str | None:
    """Put what the model promises for each row into `build`, and give the features that have drifted."""
    env = {"UPLIFT_EVALUATION": json.dumps(judging)}
    with (
        scoring.build_on_model(model, study, "tag:uplift_score", build.parent, env=env) as scored,
        connect(scored.file, read_only=True, spill=build.parent) as database,
    ):
        attach(database, build, "judged", read_only=False)
        database.execute(
            f"create schema judged.{store.WORK}; "
            f"create table judged.{_PROMISES} as from {store.WORK}.int_uplift__new_promises"
        )
        return database.sql(
            "select string_agg(feature, ', ') from uplift__drift where has_drifted"
        ).fetchall()[0][0]


def _as_study(study: Study, header: list[str], judging: dict[str, Any]) -> Study:
    """The campaign as a study of its own, with whichever of the design's columns it has."""
    own, is_list = study.model_copy(deep=True), bool(judging["aliases"])
    assert own.score
    treatment = own.treatment

    def if_present(*names: str | None) -> str | None:
        return next((name for name in names if name and Wanted().is_in(name, header)), None)

    own.source = own.score.model_copy(
        update={
            key: getattr(own.score, key) or getattr(own.source, key)
            for key in ("null_values", "decimal", "date_order")
        }
    )
    own.outcomes = [own.outcomes[at] for at in judging["outcomes"]]
    own.economics, own.audience, own.learners, own.policy = (
        Economics(),
        Audience(),
        ["auto"],
        "model",
    )
    own.score = own.rounds = own.test_split = treatment.received = None
    own.keep, own.baselines, own.weight = [], [], if_present(own.weight)
    own.categorical = [name for name in own.categorical if name in own.features]
    treatment.shares, treatment.strata = {}, [name for name in treatment.strata if if_present(name)]
    treatment.assignment_probability = if_present(
        "assignment_probability", treatment.assignment_probability
    )
    if treatment.assignment_probability:
        own.design, treatment.arms = "randomized", []
    # Scoring has already set aside those who may not be treated. What is left of `where` picked the study's own rows.
    if (
        is_list
        or "design" in where_roles(study).values()
        or not any(map(if_present, where_roles(study)))
    ):
        own.where = None
    needed = own.inputs_of([*own.columns(), *where_roles(own)])
    own.derive = {name: sql for name, sql in own.derive.items() if name.casefold() in needed}
    return own


def _judge(study: Study, judging: dict[str, Any], build: Path) -> pa.Table:
    sources, width = (
        pipeline.source_paths(study.source, *study.side_sources()),
        len(study.columns()),
    )
    env = profile_variables(memory_limit(width, sources), width, sources)
    nodes = dbt_runner.build(
        "+uplift__monitoring", study, build, env=env | {"UPLIFT_EVALUATION": json.dumps(judging)}
    )
    pipeline.raise_failed_checks(build, nodes)
    dbt_runner.raise_failure(nodes)
    with connect(build, read_only=True) as database:
        rows = database.table("uplift__monitoring").to_arrow_table()
    if not len(rows):
        raise StudyError(
            "No row of the campaign has an arm that the model knows, and is of a kind that it can speak for."
        )
    return rows


def _record(rows: pa.Table, database_file: Path, out: Path, scratch: Path) -> None:
    """Publish a copy of the results that has these rows, and the report that shows them."""
    if (wal := out / f"{DATABASE}.wal").exists():
        raise StudyError(
            f"Another program left {wal} behind. Open and close the results with DuckDB once."
        )
    side = Path(shutil.copyfile(database_file, scratch / DATABASE))
    with connect(side) as database:
        database.register("judged", rows)
        database.execute(
            "delete from uplift__monitoring where (run_id, fingerprint) in (select (run_id, fingerprint) from judged)"
        )
        database.execute("insert into uplift__monitoring by name from judged")
    exports.write(Results(scratch), scratch, memory_limit())
    exports.move_into_place(scratch, out, staged(side, out / SCRATCH))

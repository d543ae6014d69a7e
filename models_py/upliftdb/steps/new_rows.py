"""The first models of scoring: the study as it applies to new rows, and those rows."""

from __future__ import annotations

import json
import os
import secrets
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from upliftdb.errors import StudyError, listing
from upliftdb.loading import ORIGIN
from upliftdb.loading.header import Wanted
from upliftdb.loading.in_place import Numbers
from upliftdb.steps import sides
from upliftdb.steps.places import Places
from upliftdb.steps.reading import evaluation, requested_study, study_row
from upliftdb.steps.relations import Relation, first_row
from upliftdb.study.plan import plan
from upliftdb.study.schema import Study, identifiers

EXPORTED_TABLE = "uplift_source"
# The settings that may differ from those that the model was trained with.
_FREE: dict[str, Any] = {
    **dict.fromkeys(
        [
            "source",
            "score",
            "audience",
            "keep",
            "baselines",
            "checks",
            "matching",
            "test_split",
            "join",
            "events",
            "rounds",
            "assigned_at",
            "time_zone",
        ],
        True,
    ),
    "economics": {"budget", "currency"},
}


def study(request: Relation, trained: Relation, profile: Relation) -> pa.Table:
    asked, stored = first_row(request), first_row(trained)
    settings = requested_study(asked)
    refuse_changes(settings, then := Study.model_validate_json(stored["settings"]))
    derive = _derivations(settings, _scored_columns(settings))
    words = {word.lower() for word in identifiers(derive.values())}
    kinds = {row["column_name"]: row["kind"] for row in profile.table().to_pylist()}
    typed = list(kinds)
    required = {
        name: setting
        for name, setting in _needed_columns(settings).items()
        if name.casefold() not in map(str.casefold, derive)
    }
    required |= {name: "derive" for name in typed if name.lower() in words}
    spelled_out = plan(settings, json.loads(stored["plan"])["run_id"]) | {
        "where": None,
        "derive": derive,
        "required": required,
        "eligibility": _eligibility(settings, typed),
        "days_since_study": _days_since_study(settings),
        "as_of": _as_of(settings).isoformat(" "),
        "evaluation": evaluation(),
        "is_streamed": bool(os.environ.get("UPLIFT_STREAMED")),
        "numbers": [name for name in settings.features if kinds.get(name) in ("number", "whole")],
    }
    spelled_out["source"]["null_values"] += settings.score.null_values if settings.score else []
    for key in ("decimal", "date_order"):
        spelled_out["source"][key] = getattr(settings.score, key, None) or getattr(
            settings.source, key
        )
    limits = [(each.economics.budget, each.audience.max_size) for each in (settings, then)]
    spelled_out["money"]["is_new_budget"] = limits[0] != limits[1]
    # Kept columns are passed on as they are written.
    spelled_out["readings"] = {n: r for n, r in spelled_out["readings"].items() if r != "kept"}
    if _is_export(settings):
        from upliftdb.deploy.export import export_plan

        spelled_out["export"] = export_plan(settings, spelled_out, typed)
        spelled_out["eligibility"] = None
    spelled_out["has_sides"] &= bool(settings.score) and not _is_export(settings)
    spelled_out["audience"]["salt"] = settings.audience.salt or secrets.token_hex(6)
    return study_row(settings, spelled_out, asked)


def source(study: Relation) -> Any:
    row = first_row(study)
    settings, spelled_out = Study.model_validate_json(row["settings"]), json.loads(row["plan"])
    if settings.score is None or _is_export(settings):
        return pa.schema(dict.fromkeys(spelled_out["required"], pa.string()) | ORIGIN).empty_table()
    places = Places.of(study, row)
    main, others = sides.locate(places, settings, settings.score, _wanted(settings, spelled_out))
    if rule := spelled_out["eligibility"]:
        found = places.header(settings.score, main)[0]
        found += [name for side in others for name in side.supplied]
        _refuse_part_of_a_rule(
            rule["columns"], [name for name in rule["columns"] if not main.is_in(name, found)]
        )
    # The study's own SQL may need whole numbers to stay so, and its null_values are text.
    words = {word.lower() for word in [*settings.sql_words(), *main.optional, *settings.unit_id]}
    numbers = [name for name in spelled_out["numbers"] if name.lower() not in words]
    if spelled_out["source"]["null_values"] or spelled_out["source"]["decimal"] == ",":
        numbers = []
    return places.rows(
        settings.score, main, Numbers(numbers) if spelled_out["is_streamed"] else None
    )


def other_sources(study: Relation) -> pa.Table:
    row = first_row(study)
    settings, spelled_out = Study.model_validate_json(row["settings"]), json.loads(row["plan"])
    places, others = Places.of(study, row), list[sides.Side]()
    if settings.score and spelled_out["has_sides"]:
        others = sides.locate(places, settings, settings.score, _wanted(settings, spelled_out))[1]
    return sides.table(places, others, settings)


def _wanted(study: Study, spelled_out: dict[str, Any]) -> Wanted:
    required, derive, judging = (spelled_out[key] for key in ("required", "derive", "evaluation"))
    later = {name.casefold() for log in study.events for name in log.after}
    optional = [*filter(None, [study.cluster]), *study.treatment.strata, *study.keep]
    if judging and study.assigned_at:
        required = required | {study.assigned_at: "assigned_at"}
    if rule := spelled_out["eligibility"]:
        optional, derive = optional + rule["columns"], rule["derive"]
    if study.audience.eligible:
        required = dict.fromkeys(rule["columns"], "audience.eligible") | required
        # It may have changed since training, and name columns that the study never had.
        optional += identifiers([rule["sql"]])
    optional = [name for name in optional if name.casefold() not in later]
    return Wanted(required, optional, list(derive), aliases=judging.get("aliases", {}))


def _refuse_part_of_a_rule(columns: list[str], lacking: list[str]) -> None:
    if 0 < len(lacking) < len(columns):
        raise StudyError(
            f"The new rows have only some of the columns of the study's `where`: "
            f"they lack {listing(lacking)}. Add what is lacking, or say who may be treated with "
            'audience.eligible, which overrides it in scoring; audience: {eligible: "true"} is '
            "everybody."
        )


def refuse_changes(study: Study, trained: Study) -> None:
    now, then = study.model_dump(exclude=_FREE), trained.model_dump(exclude=_FREE)
    now["events"], then["events"] = _windows(study), _windows(trained)
    if changed := [key for key in now if now[key] != then[key]]:
        raise StudyError(
            f"The study no longer matches the stored model: {listing(changed)} changed. "
            "Undo that, or run the study again to retrain."
        )


def _is_export(study: Study) -> bool:
    """`uplift sql` scores no rows: its query will read a table elsewhere."""
    return bool(study.score and study.score.table == EXPORTED_TABLE and not study.score.database)


def _windows(study: Study) -> dict[str, Any]:
    """How the model's own event columns are made. Their logs may move, and other columns may be added."""
    needed = study.inputs_of(_scored_columns(study))
    return {
        n: each for log in study.events for n, each in log.before.items() if n.casefold() in needed
    }


def _as_of(study: Study) -> datetime:
    """When the new rows are assigned, on the study's clock."""
    moment = (study.score and study.score.as_of) or datetime.now(UTC)
    zone = ZoneInfo(study.time_zone or "UTC")
    return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment


def _days_since_study(study: Study) -> int | None:
    """How far the dates have moved on, if the study says which day its data describes."""
    as_of = study.score.as_of if study.score else None
    if as_of and not (study.source.as_of or study.assigned_at):
        raise StudyError(
            "--as-of needs the day that the study's own data describes. Set source.as_of to it; "
            "there is no need to run the study again."
        )
    if not study.source.as_of or study.assigned_at:
        return None
    return ((as_of or datetime.now()).date() - study.source.as_of.date()).days


def _needed_columns(study: Study) -> dict[str, str]:
    needed = dict.fromkeys(study.unit_id, "unit_id") | dict.fromkeys(study.features, "features")
    return needed | ({study.value_column: "economics.value"} if study.value_column else {})


def _eligibility(study: Study, typed: list[str]) -> dict[str, Any] | None:
    """Who may be treated: the SQL, the training data's columns that it reads, and `derive` with it."""
    if not (study.score and (sql := study.audience.eligible or study.where)):
        return None
    names = identifiers([sql])
    words = {word.lower() for word in names + identifiers(_derivations(study, names).values())}
    return {
        "sql": sql,
        "columns": [name for name in typed if name.lower() in words],
        "derive": _derivations(study, names + _scored_columns(study)),
    }


def _scored_columns(study: Study) -> list[str]:
    return [*_needed_columns(study), study.cluster or ""]


def _derivations(study: Study, names: list[str]) -> dict[str, str]:
    """Those that `names` need; others may use an outcome, which new rows lack."""
    needed = study.inputs_of(names)
    return {name: sql for name, sql in study.derive.items() if name.casefold() in needed}

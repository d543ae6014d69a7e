"""The first two models of scoring: the study as it applies to new rows, and those rows."""

from __future__ import annotations

import json
import secrets
from datetime import date
from typing import Any

import pyarrow as pa

from upliftdb.errors import StudyError, listing
from upliftdb.loading import ORIGIN
from upliftdb.loading.header import Wanted
from upliftdb.steps.reading import header, read, requested_study, scratch_folder, study_row
from upliftdb.steps.relations import Relation, first_row
from upliftdb.study.plan import plan
from upliftdb.study.schema import Study, identifiers

EXPORTED_TABLE = "uplift_source"
# The settings that may differ from those that the model was trained with.
_FREE: dict[str, Any] = {
    **dict.fromkeys(
        ["source", "score", "audience", "keep", "baselines", "checks", "matching", "test_split"],
        True,
    ),
    "economics": {"budget", "currency"},
}


def study(request: Relation, trained: Relation, profile: Relation) -> pa.Table:
    asked, stored = first_row(request), first_row(trained)
    settings = requested_study(asked)
    refuse_changes(settings, Study.model_validate_json(stored["settings"]))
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
        "is_streamed": scratch_folder() is not None,
        "numbers": [name for name in settings.features if kinds.get(name) in ("number", "whole")],
    }
    spelled_out["source"]["null_values"] += settings.score.null_values if settings.score else []
    for key in ("decimal", "date_order"):
        spelled_out["source"][key] = getattr(settings.score, key, None) or getattr(
            settings.source, key
        )
    trained_budget = json.loads(stored["plan"])["money"]["budget"]
    spelled_out["money"]["is_new_budget"] = settings.economics.budget != trained_budget
    if _is_export(settings):
        from upliftdb.deploy.export import export_plan

        spelled_out["export"] = export_plan(settings, spelled_out, typed)
        spelled_out["eligibility"] = None
    spelled_out["audience"]["salt"] = settings.audience.salt or secrets.token_hex(6)
    return study_row(settings, spelled_out, asked["relation"])


def source(study: Relation) -> Any:
    row = first_row(study)
    settings, spelled_out = Study.model_validate_json(row["settings"]), json.loads(row["plan"])
    required, derive = spelled_out["required"], spelled_out["derive"]
    if settings.score is None or _is_export(settings):
        return pa.schema(dict.fromkeys(required, pa.string()) | ORIGIN).empty_table()
    optional = [*filter(None, [settings.cluster]), *settings.treatment.strata]
    # The study's own SQL may need whole numbers to stay so, and its null_values are text.
    words = {word.lower() for word in settings.sql_words() + optional + settings.unit_id}
    numbers = [name for name in spelled_out["numbers"] if name.lower() not in words]
    if spelled_out["source"]["null_values"] or spelled_out["source"]["decimal"] == ",":
        numbers = []
    if not (rule := spelled_out["eligibility"]):
        return read(study, settings.score, Wanted(required, optional, list(derive)), numbers)
    optional += rule["columns"]
    if settings.audience.eligible:
        required = dict.fromkeys(rule["columns"], "audience.eligible") | required
        # It may have changed since training, and name columns that the study never had.
        optional += identifiers([rule["sql"]])
    wanted = Wanted(required, optional, list(rule["derive"]))
    found = {name.lower() for name in header(study, settings.score, wanted)}
    lacking = [name for name in rule["columns"] if name.lower() not in found]
    if 0 < len(lacking) < len(rule["columns"]):
        raise StudyError(
            f"The new rows have only some of the columns of the study's `where`: "
            f"they lack {listing(lacking)}. Add what is lacking, or say who may be treated with "
            'audience.eligible, which overrides it in scoring; audience: {eligible: "true"} is '
            "everybody."
        )
    return read(study, settings.score, wanted, numbers)


def refuse_changes(study: Study, trained: Study) -> None:
    now, then = study.model_dump(exclude=_FREE), trained.model_dump(exclude=_FREE)
    if changed := [key for key in now if now[key] != then[key]]:
        raise StudyError(
            f"The study no longer matches the stored model: {listing(changed)} changed. "
            "Undo that, or run the study again to retrain."
        )


def _is_export(study: Study) -> bool:
    """`uplift sql` scores no rows: its query will read a table elsewhere."""
    return bool(study.score and study.score.table == EXPORTED_TABLE and not study.score.database)


def _days_since_study(study: Study) -> int | None:
    """How far the dates have moved on, if the study says which day its data describes."""
    as_of = study.score.as_of if study.score else None
    if as_of and not study.source.as_of:
        raise StudyError(
            "--as-of needs the day that the study's own data describes. Set source.as_of to it; "
            "there is no need to run the study again."
        )
    return ((as_of or date.today()) - study.source.as_of).days if study.source.as_of else None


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
    needed = {name.casefold() for name in names}
    for name, sql in reversed(study.derive.items()):
        if name.casefold() in needed:
            needed |= {word.casefold() for word in identifiers([sql])}
    return {name: sql for name, sql in study.derive.items() if name.casefold() in needed}

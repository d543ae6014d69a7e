"""The first models: the validated study, and its sources."""

from __future__ import annotations

import json
import os
import platform
import secrets
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from upliftdb import __version__
from upliftdb.errors import StudyError
from upliftdb.loading.header import Wanted
from upliftdb.loading.in_place import Numbers
from upliftdb.steps import sides
from upliftdb.steps.places import Places
from upliftdb.steps.relations import Relation, first_row
from upliftdb.study.file import parse_study, read_study
from upliftdb.study.plan import plan, pooled
from upliftdb.study.schema import Study

_LIBRARIES = ("duckdb", "dbt-core", "lightgbm", "numba", "numpy", "scikit-learn")


def study(request: Relation) -> pa.Table:
    asked = first_row(request)
    settings = requested_study(asked)
    run_id = f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
    wanted, judging = _wanted(settings), evaluation()
    has_best_arm = bool(settings.treatment.assignment_probability) and wanted.is_in(
        "best_arm", Places.of(request, asked).header(settings.source, wanted)[0]
    )
    spelled_out = plan(pooled(settings, has_best_arm), run_id)
    spelled_out["has_own_cluster"] = bool(settings.cluster)
    if judging:
        # Every row is a test row, so nothing is trained.
        spelled_out |= {
            "evaluation": judging,
            "test_split": {"share": 1},
            "run_id": judging["run_id"],
        }
    return study_row(settings, spelled_out, asked)


def source(study: Relation) -> Any:
    places, settings, main, _ = _located(study)
    # A join may need any column's text, and null_values are text.
    is_text = settings.has_sides or settings.source.null_values or settings.source.decimal == ","
    numbers = Numbers([] if is_text else settings.mere_features(), is_guess=True)
    return places.rows(settings.source, main, numbers)


def other_sources(study: Relation) -> pa.Table:
    places, settings, main, others = _located(study)
    return sides.table(places, others + sides.rounds(places, settings, main), settings)


def evaluation() -> dict[str, Any]:
    """What `uplift evaluate` tells the models; nothing in any other build."""
    return json.loads(os.environ.get("UPLIFT_EVALUATION", "{}"))


def _wanted(study: Study) -> Wanted:
    wanted = Wanted.by(study)
    optional = [*wanted.optional, *(["best_arm"] if study.treatment.assignment_probability else [])]
    return replace(wanted, optional=optional, aliases=evaluation().get("aliases", {}))


def _located(study: Relation) -> tuple[Places, Study, Wanted, list[sides.Side]]:
    row = first_row(study)
    places, settings = Places.of(study, row), Study.model_validate_json(row["settings"])
    return places, settings, *sides.locate(places, settings, settings.source, _wanted(settings))


def requested_study(request: dict[str, Any]) -> Study:
    """From a host project's vars, else the file in UPLIFT_STUDY, else the demo."""
    if request["settings"]:
        return parse_study({"name": request["name"]} | json.loads(request["settings"]), Path.cwd())
    if request["study_file"] is None:
        raise StudyError("The uplift package needs a study under vars.uplift.studies.")
    if request["study_file"]:
        return read_study(Path(request["study_file"]))
    from upliftdb.study.demo import write_demo

    return read_study(write_demo(Path("target")))


def study_row(settings: Study, spelled_out: dict[str, Any], request: dict[str, Any]) -> pa.Table:
    versions = {"python": platform.python_version(), "upliftdb": __version__}
    versions |= {name: version(name) for name in _LIBRARIES}
    return pa.table(
        {
            "settings": [settings.model_dump_json(exclude_defaults=True)],
            "plan": [json.dumps(spelled_out)],
            "places": [request["places"]],
            "started_at": [datetime.now(UTC).replace(tzinfo=None, microsecond=0)],
            "versions": [json.dumps(versions)],
        }
    )

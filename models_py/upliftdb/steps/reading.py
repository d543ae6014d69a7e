"""The first two models: the validated study, and its source."""

from __future__ import annotations

import json
import os
import platform
import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from upliftdb import __version__
from upliftdb.errors import StudyError
from upliftdb.loading import in_place, load, open_source
from upliftdb.loading.header import Wanted
from upliftdb.steps.relations import Relation, first_row
from upliftdb.study.file import parse_study, read_study
from upliftdb.study.plan import plan
from upliftdb.study.schema import Study
from upliftdb.study.sections import Source

_LIBRARIES = ("duckdb", "dbt-core", "lightgbm", "numba", "numpy", "scikit-learn")


def study(request: Relation) -> pa.Table:
    asked = first_row(request)
    settings = requested_study(asked)
    run_id = f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
    return study_row(settings, plan(settings, run_id), asked["relation"])


def source(study: Relation) -> Any:
    settings = Study.model_validate_json(first_row(study)["settings"])
    return read(study, settings.source, Wanted.by(settings))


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


def study_row(settings: Study, spelled_out: dict[str, Any], relation: str | None) -> pa.Table:
    versions = {"python": platform.python_version(), "upliftdb": __version__}
    versions |= {name: version(name) for name in _LIBRARIES}
    return pa.table(
        {
            "settings": [settings.model_dump_json(exclude_defaults=True)],
            "plan": [json.dumps(spelled_out)],
            "relation": pa.array([relation], pa.string()),
            "started_at": [datetime.now(UTC).replace(tzinfo=None, microsecond=0)],
            "versions": [json.dumps(versions)],
        }
    )


def read(
    study: Relation, place: Source, wanted: Wanted, numbers: Collection[str] | None = None
) -> Any:
    """Given the columns that are known to be `numbers`, a scratch build reads files in place."""
    if name := first_row(study)["relation"] or (not place.database and place.table):
        return study.load_neighbour(name, wanted)
    if numbers is not None and (folder := scratch_folder()):
        return in_place.query(place, wanted, numbers, folder)
    return load(open_source(place, wanted), wanted)


def header(study: Relation, place: Source, wanted: Wanted) -> list[str]:
    """The wanted columns that a source has."""
    return list(read(study, place, wanted).schema.names)


def scratch_folder() -> Path | None:
    """Where dbt's database is, if it is thrown away after the command that builds it."""
    return Path(os.environ["UPLIFT_DATABASE"]).parent if os.environ.get("UPLIFT_STREAMED") else None

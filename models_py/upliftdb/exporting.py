"""The deployed model and its policy as one SELECT, in a warehouse's own SQL."""

from __future__ import annotations

import json
import os
import tempfile
from datetime import date
from pathlib import Path

from upliftdb.deploy import dialects, export
from upliftdb.deploy.model import Deployed
from upliftdb.engines.database import connect
from upliftdb.errors import StudyError, listing
from upliftdb.learners.serialisation import from_json
from upliftdb.pipeline import StudyLike
from upliftdb.results import store
from upliftdb.scoring import build_on_model, for_scoring, stored_results
from upliftdb.steps.new_rows import EXPORTED_TABLE

_MODELS = [
    f"stg_uplift__new_{name}"
    for name in ("request", "study", "loaded", "source", "columns", "codes", "typed")
]
_REF = "\0"


def sql(
    study: StudyLike,
    dialect: str,
    table: str,
    out: str | os.PathLike[str] | None = None,
    *,
    dbt: bool = False,
    salt: str | None = None,
    as_of: date | str | None = None,
) -> str:
    """A query that makes a send list from `table`, with the model that is stored in `out`.

    With `dbt` it is a dbt model, and `table` names the model that it reads.
    """
    if dialect not in dialects.DIALECTS:
        raise StudyError(f"There is no dialect '{dialect}'. Use {listing(dialects.DIALECTS)}.")
    source = _REF if dbt else dialects.table_name(table, dialect)
    settings = for_scoring(study, {"table": EXPORTED_TABLE}, salt=salt, as_of=as_of)
    results = stored_results(settings, out)
    selection = " ".join([*_MODELS, "int_uplift__scoring_query"])
    with (
        build_on_model(results, settings, selection, Path(tempfile.gettempdir())) as build,
        connect(build.file, read_only=True) as database,
    ):
        model, query, plan, profile, cut_off = (
            database.sql(f"from {store.WORK}.{name}").to_arrow_table().to_pylist()
            for name in (
                "int_uplift__fitted where part = 'deployed'",
                "int_uplift__scoring_query",
                "stg_uplift__new_study",
                "stg_uplift__columns",
                "int_uplift__cut_off",
            )
        )
    if not model:
        raise StudyError(
            "This model is from release 0.1.0. Run the study again to export it as SQL."
        )
    spelled_out = json.loads(plan[0]["plan"])
    if spelled_out["money"]["is_new_budget"]:
        raise StudyError(
            "The budget has changed, or the largest size. Run the study again, which works out its cut-off."
        )
    deployed: Deployed = from_json(model[0]["content"])
    reads = spelled_out["export"]
    names = [*reads["columns"], *reads["derive"]]
    text = export.heading(
        [
            f"The send list of the study {settings.name}, run {spelled_out['run_id']}.",
            *export.notes(settings, reads, profile, cut_off[0]),
        ]
    ) + dialects.translate(query[0]["query"], dialect, source, names, deployed.formulas)
    if not dbt:
        return text + "\n"
    # As a view, the list would be drawn again each day.
    model_text = dialects.without_jinja(text).replace(_REF, f"{{{{ ref({table!r}) }}}}")
    return f"{{{{ config(materialized='table') }}}}\n{model_text}\n"

"""The Python models of the dbt graph. Each takes relations and returns rows, on any engine."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from upliftdb.learners.parallel import IMPORTING
from upliftdb.steps.relations import DuckDBRelation

# The function behind each model, imported on first use: the learners take seconds to load.
STEPS = {
    "stg_uplift__study": "reading.study",
    "stg_uplift__loaded": "reading.source",
    "stg_uplift__sides": "reading.other_sources",
    "stg_uplift__new_sides": "new_rows.other_sources",
    "int_uplift__assignment_model": "assignment.fit",
    "int_uplift__propensities": "assignment.predict",
    "int_uplift__pairs": "assignment.pairs",
    "int_uplift__gaps": "population.gaps",
    "int_uplift__screens": "screening.fit",
    "int_uplift__fitted": "fitting.fit",
    "int_uplift__predictions": "predicting.study_rows",
    "int_uplift__harm_price": "guardrails.by_measured_harm",
    "int_uplift__list_harm_price": "guardrails.by_predicted_harm",
    "int_uplift__new_harm_price": "guardrails.by_predicted_harm",
    "int_uplift__rule_tree": "rules.fit",
    "int_uplift__list_predictions": "scoring.any_rows",
    "stg_uplift__new_study": "new_rows.study",
    "stg_uplift__new_loaded": "new_rows.source",
    "int_uplift__new_predictions": "scoring.new_rows",
}


def step(model: str) -> Callable[..., Any]:
    module, function = STEPS[model].split(".")
    return getattr(_imported(module), function)


@functools.cache
def _imported(module: str) -> ModuleType:
    with IMPORTING:
        return importlib.import_module(f"{__name__}.{module}")


def in_duckdb(model: str, session: Any, *relations: Any) -> Any:
    """What a dbt Python model returns."""
    return step(model)(*(DuckDBRelation(session, each.sql_query()) for each in relations))

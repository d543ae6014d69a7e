"""A validated study, spelled out for the dbt macros so that Jinja only has to supply names."""

from __future__ import annotations

from typing import Any

from upliftdb.study import Study

_UNITS_COLUMNS = {"study", "run_id", "unit_id", "cluster", "arm", "split"}


def plan(study: Study) -> dict[str, Any]:
    """The study's settings, with how to read each column and what to call it in the results."""
    outcomes = [outcome.column for outcome in study.outcomes]
    carried = {name.casefold() for name in outcomes + study.features}
    keep = [name for name in study.keep if name.casefold() not in carried]
    return study.model_dump(mode="json") | {
        "keep": keep,
        "readings": _readings(study),
        "output_names": {
            name: f"source_{name}" if name.casefold() in _UNITS_COLUMNS else name
            for name in outcomes + study.features + keep
        },
    }


def _readings(study: Study) -> dict[str, str]:
    """How each column's text is typed, by lower-case name; a column not listed stays text.

    `number` must be one. `feature` is a number or a date if most of its values are, and the rest
    are then errors. `lossless` takes a type only if every value fits it.
    """
    numbers = [outcome.column for outcome in study.outcomes if outcome.positive is None]
    numbers += filter(None, [study.treatment.assignment_probability])
    readings = {
        "lossless": study.sql_words() + study.keep,
        "feature": [name for name in study.features if name not in study.categorical],
        "number": numbers,
    }
    return {name.lower(): reading for reading, names in readings.items() for name in names}

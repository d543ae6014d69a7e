"""A validated study, spelled out for the dbt macros so that Jinja only has to supply names."""

from __future__ import annotations

import re
from typing import Any

from upliftdb.study.schema import Study
from upliftdb.study.selection import where_roles

_UNITS_COLUMNS = "study|run_id|unit_id|cluster|arm|split"
_LIST_COLUMNS = (
    "study|run_id|unit_id|cluster|best_arm|send_arm|status|assignment_probability|uplift(_.*)?|rank|"
    "expected_profit|expected_cost|quadrant|salt|scored_at|assigned_at|reason_[123]"
)
# The columns that pooling adds.
ROUND, PROBABILITY = "uplift round", "uplift probability"
_MOST_SAMPLE_ROWS = 2_000_000
_MOST_SAMPLE_CELLS = 60_000_000


def plan(study: Study, run_id: str) -> dict[str, Any]:
    """The study's settings, with how to read each column and what to call it in the results."""
    outcomes = [outcome.column for outcome in study.outcomes]
    money, width = study.economics, max(len(study.features), 1)
    return study.model_dump(mode="json") | {
        "run_id": run_id,
        "has_sides": study.has_sides,
        "feature_inputs": sorted(study.inputs_of(study.features)),
        "growing": [
            name for log in study.events for name, each in log.before.items() if not each.days
        ],
        "list_names": {name: _beside(name, _LIST_COLUMNS) for name in study.keep},
        "test_split": study.test_split.model_dump() if study.test_split else {},
        "probabilities_vary": bool(
            study.treatment.assignment_probability or study.treatment.strata
        ),
        "readings": _readings(study),
        "output_names": {
            name: _beside(name, _UNITS_COLUMNS) for name in outcomes + study.features + study.keep
        },
        "where_roles": where_roles(study),
        "caps": _caps(study),
        "guardrails": _guardrails(study),
        "rankers": _rankers(study),
        "amounts": _amounts(study),
        "money": {
            "outcome_id": outcomes.index(money.outcome or outcomes[0]),
            "incentive_outcome_id": money.incentive and outcomes.index(money.incentive.per),
            "value": study.value_column or 1,
            "budget": money.budget,
            "is_limited": money.budget is not None or study.audience.max_size is not None,
        },
        "sample_rows": study.sample_rows or min(_MOST_SAMPLE_ROWS, _MOST_SAMPLE_CELLS // width),
    }


def pooled(study: Study, has_best_arm: bool) -> Study:
    """The study as SQL sees it once sent lists are among its rows.

    A list with several offers gives each unit a chance of its `best_arm` only, so that is a stratum.
    """
    study, treatment = study.model_copy(), study.treatment.model_copy(deep=True)
    study.treatment = treatment
    if study.rounds:
        treatment.assignment_probability = treatment.assignment_probability or PROBABILITY
        treatment.strata, treatment.shares = [*treatment.strata, ROUND], {}
        study.cluster = study.cluster or study.unit_id[0]
    if (study.rounds or has_best_arm) and "best_arm" not in map(str.lower, treatment.strata):
        treatment.strata = [*treatment.strata, "best_arm"]
    return study


def _beside(name: str, taken: str) -> str:
    return f"source_{name}" if re.fullmatch(taken, name.casefold()) else name


def _readings(study: Study) -> dict[str, str]:
    """How each column's text is typed, by lower-case name; a column not listed stays text.

    `number` must be one. `feature` is a number or a date if most of its values are, and the rest
    are then errors. `lossless` takes a type only if every value fits it, and so does `kept`,
    which stays text where that is in doubt.
    """
    numbers = [outcome.column for outcome in study.outcomes if outcome.positive is None]
    numbers += filter(
        None,
        [
            study.treatment.assignment_probability,
            study.treatment.received,
            study.value_column,
            study.weight,
        ],
    )
    readings = {
        "kept": [name for name in study.keep if name not in study.categorical],
        "lossless": study.sql_words(),
        "feature": [name for name in study.features if name not in study.categorical],
        "number": numbers + study.baselines,
    }
    return {name.lower(): reading for reading, names in readings.items() for name in names}


def _caps(study: Study) -> list[dict[str, Any]]:
    return [
        {"outcome_id": at, "share": float(cap[:-1]) / 100}
        if isinstance(cap, str)
        else {"outcome_id": at, "amount": cap}
        for at, outcome in enumerate(study.outcomes)
        if (cap := outcome.cap) is not None
    ]


def _guardrails(study: Study) -> list[dict[str, Any]]:
    """`harm_sign` turns an uplift into a harm, and `scale` makes several guardrails comparable."""
    limits = [outcome.guardrail for outcome in study.outcomes if outcome.guardrail]
    return [
        {
            "outcome_id": at,
            "most": outcome.guardrail,
            "harm_sign": 1 if outcome.goal == "decrease" else -1,
            "scale": outcome.guardrail or min(limits, default=1),
        }
        for at, outcome in enumerate(study.outcomes)
        if outcome.guardrail is not None
    ]


def _rankers(study: Study) -> list[dict[str, Any]]:
    """The learners, then the user's own scores."""
    own = [f"baseline:{name}" if name in study.learners else name for name in study.baselines]
    learners = [{"name": name, "is_uplift": name != "response"} for name in study.learners]
    return learners + [{"name": name, "is_uplift": False} for name in own]


def _amounts(study: Study) -> list[tuple[str, str | None, float]]:
    """Rows of setting, arm (None for every arm) and amount."""
    money = study.economics
    amounts = {
        "value": 1.0 if isinstance(money.value, str) else money.value,
        "contact_cost": money.contact_cost,
        "incentive": money.incentive.amount if money.incentive else 0.0,
    }
    rows: list[tuple[str, str | None, float]] = []
    for setting, amount in amounts.items():
        by_arm = amount.items() if isinstance(amount, dict) else [(None, amount)]
        rows += [(f"economics.{setting}", arm, each) for arm, each in by_arm]
    return rows

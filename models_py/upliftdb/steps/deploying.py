"""Distil a study's models into the one that is deployed, and record how faithful it is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from upliftdb.deploy.distilling import distil_all
from upliftdb.deploy.model import Deployed
from upliftdb.learners.serialisation import to_json
from upliftdb.steps.fitted import FittedStudy
from upliftdb.steps.relations import numbers

# The fidelity that is enough, and the most trees. With an uplift's, they keep one arm's SQL under 300 kB.
_STANDARDS = {"untreated": (0.98, 80), "treated": (0.98, 80), "odds": (0.995, 60)}


def deploy(
    fitted: FittedStudy,
    plan: dict[str, Any],
    rows: pa.Table,
    columns: list[dict[str, Any]],
    noise: list[float],
) -> Iterator[dict[str, Any]]:
    """Parts of int_uplift__fitted. `noise` has the variance of each outcome's mean."""
    is_category, v = np.zeros(len(plan["features"]), bool), np.empty((len(rows), 0))
    if columns:
        v = np.column_stack([numbers(rows, f"v{at}") for at in range(len(is_category))])
        is_category[
            [c["feature_id"] for c in columns if c["is_category"] or c["code"] is not None]
        ] = True

    def predict(examples: np.ndarray) -> dict[str, np.ndarray]:
        return _targets(fitted, plan, _matrix(examples, columns))

    def standard(name: str, target: np.ndarray) -> tuple[float, int]:
        kind, first, *_ = name.split("_")
        return uplift_standard(target, noise[int(first)]) if kind == "effect" else _STANDARDS[kind]

    found = distil_all(v, is_category, numbers(rows, "weight"), predict, standard)
    formulas = {name: formula for name, (formula, _) in found.items()}
    for name, (_, fidelity) in found.items():
        kind, *ids = name.split("_")
        outcome = None if kind == "odds" else int(ids[0])
        yield {
            "part": "formula",
            "content": kind,
            "outcome_id": outcome,
            "arm_id": 0 if kind == "untreated" else int(ids[-1]),
            "item_id": len(formulas[name].test),
            "value": fidelity,
        }
    main = plan["money"]["outcome_id"]
    outcomes = sorted(fitted.decisive, key=lambda outcome: outcome != main)
    sign = -1 if plan["outcomes"][main]["goal"] == "decrease" else 1
    model = Deployed(outcomes, sign, len(fitted.propensity.shares) - 1, formulas)
    yield {"part": "deployed", "content": to_json(model)}


def _matrix(v: np.ndarray, columns: list[dict[str, Any]]) -> np.ndarray:
    """The learners' columns, which differ from the features where categories are one-hot."""
    x = v[:, [column["feature_id"] for column in columns]]
    for values, column in zip(x.T, columns, strict=True):
        if column["code"] is not None:
            values[:] = np.where(np.isnan(values), np.nan, values == column["code"])
    return x


def _targets(fitted: FittedStudy, plan: dict[str, Any], x: np.ndarray) -> dict[str, np.ndarray]:
    main, paid = plan["money"]["outcome_id"], plan["money"]["incentive_outcome_id"]
    targets = {}
    for name, values in fitted.predict_new(x).items():
        kind, outcome = name.split("_")[0], int(name.split("_")[1])
        if fitted.models[outcome]:
            is_needed = kind == "effect" or (kind == "untreated" and outcome in (main, paid))
        else:
            is_needed = kind == "treated" and outcome == paid
        if is_needed:
            targets[name] = values
    if fitted.propensity.against_control:
        targets |= {f"odds_{arm}": odds for arm, odds in enumerate(fitted.log_odds(x).T, start=1)}
    return targets


def uplift_standard(uplift: np.ndarray, noise: float) -> tuple[float, int]:
    """The better the data pins an uplift down, the more of its variance is worth keeping."""
    lost = float(np.clip(0.07 * np.sqrt(noise / max(uplift.var(), 1e-300)), 0.001, 0.015))
    return 1 - lost, 300 if lost < 0.005 else 150

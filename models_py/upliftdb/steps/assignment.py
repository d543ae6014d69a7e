"""Propensities and matched pairs, for an observational study. An experiment's tables are empty."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from upliftdb.learners.design import Design
from upliftdb.learners.inputs import linear_score
from upliftdb.learners.matching import match
from upliftdb.learners.nuisance import Propensity
from upliftdb.learners.sample import NEW, batches
from upliftdb.learners.serialisation import from_json, storable, to_json
from upliftdb.learners.textbook import fit_log_odds
from upliftdb.steps.relations import Relation, features, first_row, numbers
from upliftdb.steps.sampling import Rows

_CARRIED = {"row_id": pa.int64(), "given_arm": pa.int32(), "draw": pa.float64()}
_ESTIMATES = ["p_treated", "p_control", "logistic_p_treated", "logistic_p_control", "log_odds"]
_PROPENSITIES = pa.schema(
    _CARRIED | {"arm_id": pa.int32()} | dict.fromkeys(_ESTIMATES, pa.float64())
)
_PAIRS = pa.schema(
    {
        "arm_id": pa.int32(),
        "treated_row": pa.int64(),
        "control_row": pa.int64(),
        "distance": pa.float64(),
    }
)


@storable("Assignment")
@dataclass(frozen=True)
class Assignment:
    """A logistic regression on all rows and, given enough training rows, cross-fitted models."""

    plain: Design
    log_odds: np.ndarray
    design: Design | None = None
    propensity: Propensity | None = None
    n_folds: int = 1


def fit(study: Relation, comparisons: Relation, columns: Relation, sample: Relation) -> pa.Table:
    plan, content = json.loads(first_row(study)["plan"]), None
    if plan["design"] == "observational" and len((rows := Rows.read(sample, columns, 0)).arm):
        plain = Design.fit(rows.x, rows.is_category, plain=True)
        model = Assignment(plain, fit_log_odds(plain.terms(rows.x, float), rows.arm, rows.weight))
        if comparisons.table()["not_learned_because"].null_count:
            design = rows.design()
            training = rows.training(design, is_randomized=False)
            propensity = Propensity.fit(training, plan["seed"])
            model = Assignment(plain, model.log_odds, design, propensity, training.n_folds)
        content = to_json(model)
    return pa.table({"content": pa.array([content], pa.string())})


def predict(assignment: Relation, matrix: Relation) -> Any:
    if (content := first_row(assignment)["content"]) is None:
        return _PROPENSITIES.empty_table()
    model: Assignment = from_json(content)

    def transform(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        x = features(batch, len(model.plain.is_category))
        terms = model.plain.terms(x, float)
        scores = [linear_score(terms, row).clip(-25, 25).round(12) for row in model.log_odds]
        logistic = softmax(np.column_stack([np.zeros(len(x)), *scores]), axis=1)
        p = logistic.copy()
        if model.design and model.propensity:
            for rows, inputs, fold in batches(model.design, x, keys(batch), model.n_folds):
                p[rows] = model.propensity.predict(inputs, fold)
        for arm, log_odds in enumerate(scores, start=1):
            estimates = [p[:, arm], p[:, 0], logistic[:, arm], logistic[:, 0], log_odds]
            columns = [*batch.select(list(_CARRIED)).columns, np.full(len(x), arm), *estimates]
            yield pa.record_batch(columns, schema=_PROPENSITIES)

    return matrix.map(transform, _PROPENSITIES)


def pairs(study: Relation, propensities: Relation) -> pa.Table:
    settings = json.loads(first_row(study)["plan"])["matching"]
    table = propensities.table(["arm_id", "row_id", "given_arm", "draw", "log_odds"])
    arm, row, given, draw, log_odds = (numbers(table, name) for name in table.column_names)
    found = []
    for treated in np.unique(arm):
        at = np.flatnonzero(arm == treated)
        at = at[np.argsort(draw[at])]
        each = match(log_odds[at], given[at] > 0, **settings)
        columns = [
            np.full(len(each.distance), treated),
            row[at][each.treated],
            row[at][each.control],
        ]
        found.append(pa.record_batch([*columns, each.distance], schema=_PAIRS))
    return pa.Table.from_batches(found, _PAIRS)


def keys(batch: pa.RecordBatch) -> np.ndarray:
    """Training rows keep their key, so that models which never saw them score them."""
    if "is_held_out" not in batch.schema.names:
        return np.full(len(batch), NEW)
    return np.where(numbers(batch, "is_held_out"), NEW, numbers(batch, "fold_key"))

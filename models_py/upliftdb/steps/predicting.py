"""Stream the study's rows through its models: a row out for each row in, outcome and treated arm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from upliftdb.learners.model import UpliftModel
from upliftdb.learners.sample import NEW, batches
from upliftdb.steps.assignment import keys
from upliftdb.steps.fitted import FittedStudy
from upliftdb.steps.relations import Relation, features, numbers, stored_part

_UNIT = ["row_id", "unit_id", "cluster", "draw", "unit_value"]
_DESIGN = [
    "given_arm",
    "step",
    "is_test",
    "block_id",
    "cluster_id",
    "weight",
    "probability",
    "stratum_id",
    "received",
    "is_typical",
]
_LINEAR = ["control", "treated", "scale", "weight_ate", "weight_att", "weight_atc"]


def study_rows(fitted: Relation, matrix: Relation) -> Any:
    """The final model gives each row its expected outcomes and its `list_score`, out of fold.

    Each step's learners give that step's rows the scores that are judged.
    """
    study, steps = stored_part(fitted, "champions"), stored_part(fitted, "steps")
    steps = steps or [study.models]
    baselines = [name for name in matrix.schema.names if name[0] == "b" and name[1:].isdigit()]
    scores = [f"score_{at}" for at in range(len(study.learners) + len(baselines))]
    added = ["y", "leaf", "list_score", *(f"linear_{name}" for name in _LINEAR), *scores]
    schema = _schema(matrix, _UNIT + _DESIGN, added)

    def transform(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        x, given = features(batch, len(study.plain.is_category)), numbers(batch, "given_arm")
        terms, step = study.plain.terms(x, float), numbers(batch, "step")
        own = dict(zip(scores[len(study.learners) :], batch.select(baselines).columns, strict=True))
        for outcome_id, regressions in enumerate(study.regressions):
            linear = regressions.predict(terms)
            models = [each[outcome_id] for each in steps]
            judged, leaf = _judged_scores(study, models, x, step)
            mu, uplift = study.predict(outcome_id, x, keys(batch), linear)
            for arm in range(1, mu.shape[1]):
                columns: dict[str, Any] = {"mu_control": mu[:, 0], "mu_treated": mu[:, arm]}
                columns["list_score"] = uplift[:, arm - 1]
                columns |= dict(zip(scores, judged[:, :, arm - 1], strict=False))
                columns["score_0"] = np.where(step > 0, columns["score_0"], columns["list_score"])
                columns |= own | {
                    "leaf": leaf,
                    "y": batch[f"y{outcome_id}"],
                    "linear_control": linear[:, 0],
                    "linear_treated": linear[:, arm],
                    "linear_scale": regressions.scale[given],
                }
                for estimand, target in {"ate": -1, "att": arm, "atc": 0}.items():
                    columns[f"linear_weight_{estimand}"] = regressions.weight(
                        terms, given, arm, target
                    )
                yield _batch(batch, outcome_id, arm, columns, schema)

    return matrix.map(transform, schema)


def _judged_scores(
    study: FittedStudy, models: Sequence[UpliftModel | None], x: np.ndarray, step: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By learner, row and treated arm; and the last step's rows' leaves in its tree."""
    n_treated = len(study.propensity.shares) - 1
    scores, leaf = (
        np.full((len(study.learners), len(x), n_treated), np.nan),
        np.full(len(x), np.nan),
    )
    for number, model in enumerate(models, start=1):
        if model is None:
            continue
        own = np.flatnonzero(step == number)
        key = np.full(len(own), NEW)
        for rows, inputs, fold in batches(study.design, x[own], key, 1):
            probability = study.propensity.predict(inputs, fold)
            found = model.predict(inputs, fold, key[rows], probability, study.learners)
            scores[:, own[rows]] = list(found.scores.values())
            if number == len(models) and found.leaf is not None:
                leaf[own[rows]] = found.leaf
    return scores, leaf


def _schema(matrix: Relation, carried: list[str], added: list[str]) -> pa.Schema:
    known = matrix.schema
    return pa.schema(
        {name: known.field(name).type for name in carried}
        | dict.fromkeys(["outcome_id", "arm_id"], pa.int32())
        | dict.fromkeys(["mu_control", "mu_treated", *added], pa.float64())
    )


def _batch(
    source: pa.RecordBatch, outcome_id: int, arm: int, columns: dict[str, Any], schema: pa.Schema
) -> pa.RecordBatch:
    columns |= {"outcome_id": np.full(len(source), outcome_id), "arm_id": np.full(len(source), arm)}
    arrays = [columns[name] if name in columns else source[name] for name in schema.names]
    # NaN becomes NULL.
    arrays = [pa.array(a, from_pandas=True) if isinstance(a, np.ndarray) else a for a in arrays]
    return pa.record_batch(arrays, schema=schema)

"""Stream rows through the stored models: a row out for each row in, outcome and treated arm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.errors import raise_findings
from upliftdb.learners.model import UpliftModel
from upliftdb.learners.sample import NEW, batches
from upliftdb.learners.serialisation import from_json
from upliftdb.steps.assignment import keys
from upliftdb.steps.fitting import FittedStudy
from upliftdb.steps.relations import Relation, features, numbers

_UNIT = ["row_id", "unit_id", "cluster", "draw", "unit_value"]
_DESIGN = ["given_arm", "is_test", "block_id", "cluster_id", "weight", "probability", "stratum_id"]
_LINEAR = ["control", "treated", "scale", "weight_ate", "weight_att", "weight_atc"]


def study_rows(fitted: Relation, matrix: Relation) -> Any:
    """Every learner scores the test rows; the champion also scores the rest, out of fold."""
    study = _stored(fitted)
    baselines = [name for name in matrix.schema.names if name[0] == "b" and name[1:].isdigit()]
    scores = [f"score_{at}" for at in range(len(study.learners) + len(baselines))]
    added = ["y", "leaf", *(f"linear_{name}" for name in _LINEAR), *scores]
    schema = _schema(matrix, _UNIT + _DESIGN, added)

    def transform(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        x, given = features(batch, len(study.plain.is_category)), numbers(batch, "given_arm")
        terms = study.plain.terms(x, float)
        own = dict(zip(scores[len(study.learners) :], batch.select(baselines).columns, strict=True))
        for outcome_id, regressions in enumerate(study.regressions):
            linear = regressions.predict(terms)
            model = study.models[outcome_id]
            for arm, columns in _predict(study, model, x, keys(batch), linear, study.learners):
                columns |= own | {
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


def new_rows(findings: Relation, fitted: Relation, matrix: Relation) -> Any:
    raise_findings(findings.table().to_pylist())
    study, schema = _stored(fitted), _schema(matrix, _UNIT, ["score_0", "p_treated", "p_control"])

    def transform(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        x = features(batch, len(study.plain.is_category))
        for outcome_id in study.decisive:
            linear = study.regressions[outcome_id].predict(study.plain.terms(x, float))
            model = study.models[outcome_id]
            for arm, columns in _predict(study, model, x, keys(batch), linear, study.learners[:1]):
                yield _batch(batch, outcome_id, arm, columns, schema)

    return matrix.map(transform, schema)


def _stored(fitted: Relation) -> FittedStudy:
    return from_json(fitted.table().filter(pc.field("part") == "model")["content"][0].as_py())


def _predict(
    study: FittedStudy,
    model: UpliftModel | None,
    x: np.ndarray,
    key: np.ndarray,
    linear: np.ndarray,
    learners: Sequence[str],
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each treated arm's columns. With no model, the expected outcomes are the regressions'."""
    mu, leaf = linear.copy(), np.full(len(x), np.nan)
    scores = np.full((len(learners), len(x), mu.shape[1] - 1), np.nan)
    p = np.full(mu.shape, np.nan)
    is_needed = model or study.propensity.against_control
    parts = batches(study.design, x, key, study.n_folds) if is_needed else []
    for rows, inputs, fold in parts:
        p[rows] = probability = study.propensity.predict(inputs, fold)
        if model:
            wanted = learners if fold == NEW else learners[:1]
            found = model.predict(inputs, fold, key[rows], probability, wanted)
            mu[rows], scores[: len(wanted), rows] = found.mu, list(found.scores.values())
            leaf[rows] = np.nan if found.leaf is None else found.leaf
    for arm in range(1, mu.shape[1]):
        columns = {f"score_{at}": each[:, arm - 1] for at, each in enumerate(scores)}
        columns |= {"p_treated": p[:, arm], "p_control": p[:, 0]}
        yield arm, columns | {"mu_control": mu[:, 0], "mu_treated": mu[:, arm], "leaf": leaf}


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

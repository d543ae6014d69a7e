"""Stream units through the deployed model: a row out for each row in, with its features left behind."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from upliftdb.deploy.model import prediction_names, reason_names
from upliftdb.errors import raise_findings
from upliftdb.steps.relations import Relation, numbers, stored_part

Predictor = Callable[[np.ndarray], dict[str, np.ndarray]]


def new_rows(findings: Relation, fitted: Relation, units: Relation) -> Any:
    raise_findings(findings.table().to_pylist())
    return any_rows(fitted, units)


def any_rows(fitted: Relation, units: Relation) -> Any:
    predict, outcomes, n_treated = _stored_model(fitted)
    inputs = [name for name in units.schema.names if re.fullmatch(r"[vx]\d+", name)]
    carried = [field for field in units.schema if field.name not in inputs]
    reasons = reason_names(n_treated)
    numeric = [*prediction_names(outcomes, n_treated), *(f"{name}_value" for name in reasons)]
    added = pa.schema(dict.fromkeys(numeric, pa.float64()) | dict.fromkeys(reasons, pa.int16()))
    schema = pa.schema([*carried, *added])

    def transform(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        v = np.array([numbers(batch, name) for name in inputs], float)
        found = predict(v.reshape(len(inputs), len(batch)))
        columns = [
            pa.array(found[each.name], from_pandas=True)
            if each.name in found
            else pa.nulls(len(batch), each.type)
            for each in added
        ]
        yield pa.record_batch([*(batch[each.name] for each in carried), *columns], schema=schema)

    return units.map(transform, schema)


def _stored_model(fitted: Relation) -> tuple[Predictor, list[int], int]:
    if deployed := stored_part(fitted, "deployed"):
        return deployed.predict, deployed.outcomes, deployed.n_treated
    # Release 0.1.0 stored its full-size models, which read the learners' columns.
    importlib.import_module("upliftdb.steps.fitted")
    study = stored_part(fitted, "model")
    return lambda x: study.predict_new(x.T.copy()), study.decisive, len(study.propensity.shares) - 1

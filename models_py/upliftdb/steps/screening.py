"""Quick models of each outcome and each arm from the features, which the checks then test."""

from __future__ import annotations

import json
import operator
from functools import partial

import numpy as np
import pyarrow as pa

from upliftdb.learners.parallel import side_by_side
from upliftdb.learners.screening import FOLDS, Found, Screen, arm_screen, outcome_screen
from upliftdb.steps.relations import Relation, features, first_row, numbers

_CARRIED = {"row_id": pa.int64(), "given_arm": pa.int32(), "cluster_id": pa.int32()}
_SCREENS = pa.schema(
    dict.fromkeys(["outcome_id", "arm_id", "feature_id"], pa.int32())
    | _CARRIED
    | dict.fromkeys(["importance", "weight", "y", "predicted"], pa.float64())
)


def fit(study: Relation, columns: Relation, sample: Relation) -> pa.Table:
    plan, layout = json.loads(first_row(study)["plan"]), columns.table().sort_by("position")
    if not len(layout) or not len(rows := sample.table().sort_by("draw")):
        return _SCREENS.empty_table()
    arm, feature_id = numbers(rows, "given_arm"), numbers(layout, "feature_id")
    weight = numbers(rows, "weight") / np.nan_to_num(numbers(rows, "probability"), nan=1)
    screen = Screen(
        features(rows, len(layout)),
        numbers(layout, "is_category").astype(bool),
        arm,
        numbers(rows, "fold_key") % FOLDS,
        weight,
        numbers(rows, "is_fitted").astype(bool),
        plan["seed"],
    )
    carried = rows.select(list(_CARRIED)).append_column("weight", pa.array(weight))
    parts = [_SCREENS.empty_table()]

    def add(found: Found | None, at: pa.Table, **target: int) -> None:
        if found is None:
            return
        predicted, importance = found
        by_feature = np.bincount(feature_id, importance)
        [(name, value)] = target.items()
        for part in (
            at.append_column("predicted", pa.array(predicted)),
            pa.table({"feature_id": np.arange(len(by_feature)), "importance": by_feature}),
        ):
            parts.append(part.append_column(name, pa.array(np.full(len(part), value))))

    ys = [f"y{position}" for position in range(len(plan["outcomes"]))]
    pairs = {treated: np.isin(arm, [0, treated]) for treated in np.unique(arm[arm > 0])}

    jobs = [partial(outcome_screen, screen, numbers(rows, y)) for y in ys]
    jobs += [partial(arm_screen, screen, pair) for pair in pairs.values()]
    screens = iter(side_by_side(operator.call, jobs))
    for position, y in enumerate(ys):
        add(next(screens), carried.append_column("y", rows[y]), outcome_id=position)
    for treated, pair in pairs.items():
        add(next(screens), carried.filter(pair), arm_id=treated)
    return pa.concat_tables(parts, promote_options="permissive").cast(_SCREENS)

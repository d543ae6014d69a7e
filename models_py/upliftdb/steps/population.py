"""The kinds of unit that a study had and still cannot speak for, as rows of conditions."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.learners.gaps import Column, Condition, find_gaps
from upliftdb.learners.textbook import logistic_regression
from upliftdb.steps.relations import Relation, first_row, numbers

_GAPS = pa.schema(
    dict.fromkeys(["gap_id", "arm_id", "feature_id"], pa.int32())
    | {"low": pa.float64(), "high": pa.float64(), "level_key": pa.string(), "is_inside": pa.bool_()}
    | dict.fromkeys(["coefficient", "centre"], pa.float64())
)
_MOST_SCORE_TERMS = 10


def gaps(study: Relation, candidates: Relation) -> pa.Table:
    plan, table = json.loads(first_row(study)["plan"]), candidates.table().sort_by("draw")
    if not len(table) or not plan["features"]:
        return _GAPS.empty_table()
    columns, levels = _columns(table, len(plan["features"]))
    arm, is_used = numbers(table, "given_arm"), numbers(table, "is_used")
    shares = np.bincount(arm[is_used], minlength=1) / max(is_used.sum(), 1)
    terms: list[dict[str, Any]] = []
    # The limits are the trimming rule's: under a 1% chance of an arm, or a tenth of its share.
    if plan["design"] == "observational":
        wanted = [(at or None, arm == at, min(0.01, share / 10)) for at, share in enumerate(shares)]
    elif 0 < is_used.mean() < 1:
        wanted = [(None, is_used, min(0.01 / shares[shares > 0].min(), is_used.mean() / 10))]
        score, terms = _linear_score(columns, is_used)
        columns.append(score)
    else:
        wanted = []
    open_arms = table["open_arms"].fill_null(-1).to_numpy()
    for at in range(1, len(shares)):
        if not (could_get := (open_arms >> at & 1).astype(bool)).all():
            wanted.append((at, is_used & could_get, float(np.mean(is_used & could_get)) / 10))
    found = [
        (arm_id, gap)
        for arm_id, has, rare in wanted
        for gap in find_gaps(columns, has, _sizes(table["cluster"], has), rare)
    ]
    rows = [
        {"gap_id": gap_id, "arm_id": arm_id} | _stored(condition, levels)
        for gap_id, (arm_id, gap) in enumerate(found)
        for condition in gap
    ]
    is_scored = any(row["feature_id"] is None for row in rows)
    return pa.Table.from_pylist(rows + (terms if is_scored else []), _GAPS)


def _columns(table: pa.Table, width: int) -> tuple[list[Column], list[list[str] | None]]:
    """Each feature, and its levels by code if it is a category."""
    columns: list[Column] = []
    levels: list[list[str] | None] = []
    for at in range(width):
        values = table[f"f{at}"].combine_chunks()
        coded = None if pa.types.is_floating(values.type) else values.dictionary_encode()
        codes = (values if coded is None else coded.indices).cast(pa.float64())
        columns.append(Column(codes.to_numpy(zero_copy_only=False), coded is not None))
        levels.append(None if coded is None else coded.dictionary.to_pylist())
    return columns, levels


def _sizes(cluster: pa.ChunkedArray, has: np.ndarray) -> np.ndarray:
    """What each row counts for: a cluster whose rows all fared alike is one piece of evidence."""
    code = pc.index_in(cluster, cluster.drop_null().unique()).fill_null(-1).to_numpy() + 1
    n, k = np.bincount(code)[code], np.bincount(code, has)[code]
    return np.where((code > 0) & ((k == 0) | (k == n)), 1 / n, 1)


def _linear_score(columns: list[Column], has: np.ndarray) -> tuple[Column, list[dict[str, Any]]]:
    """A sum of the most telling numbers, for units that were chosen by several of them at once."""
    standard, terms = {}, []
    for at, column in enumerate(columns):
        known = column.values[~np.isnan(column.values)]
        if not column.is_category and len(known) and known.min() < known.max():
            z = np.nan_to_num((column.values - known.mean()) / known.std())
            standard[at] = z, known.mean(), known.std()
    telling = sorted(standard, key=lambda at: -abs(standard[at][0] @ has))[:_MOST_SCORE_TERMS]
    score = np.zeros(len(has))
    if len(telling) > 1:
        x = np.column_stack([standard[at][0] for at in telling])
        slopes = logistic_regression().fit(x, has).coef_[0]
        for at, slope in zip(telling, slopes, strict=True):
            _, centre, spread = standard[at]
            # Whole thousandths of the log odds come out the same in every engine.
            coefficient = 1000 * slope / spread
            score += np.nan_to_num(coefficient * (columns[at].values - centre))
            terms.append({"feature_id": at, "coefficient": coefficient, "centre": centre})
    return Column(np.floor(score), n_fitted=len(terms)), terms


def _stored(condition: Condition, levels: list[list[str] | None]) -> dict[str, Any]:
    feature_id = condition.column if condition.column < len(levels) else None
    row: dict[str, Any] = {"feature_id": feature_id, "is_inside": bool(condition.is_inside)}
    ends = {"low": condition.low, "high": condition.high}
    ends = {name: end for name, end in ends.items() if np.isfinite(end)}
    if ends and feature_id is not None and (keys := levels[feature_id]):
        return row | {"level_key": keys[round(condition.low + 0.5)]}
    return row | ends

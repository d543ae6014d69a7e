"""A tree's nodes as SQL predicates on the user's columns in uplift__units."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from upliftdb.engines.database import literal, quote
from upliftdb.learners.forest.ensemble import Forest
from upliftdb.steps.relations import Relation


@dataclass(frozen=True)
class Vocabulary:
    columns: list[dict[str, Any]]
    features: dict[int, dict[str, Any]]
    # By feature, then code.
    levels: dict[int, dict[int, str]]
    with_gaps: set[int]

    @classmethod
    def read(
        cls, features: Relation, bands: Relation, spellings: Relation, columns: Relation
    ) -> Vocabulary:
        levels: dict[int, dict[int, str]] = {}
        for row in spellings.table(["feature_id", "code", "level"]).drop_null().to_pylist():
            levels.setdefault(row["feature_id"], {})[row["code"]] = row["level"]
        return cls(
            columns.table().sort_by("position").to_pylist(),
            {row["feature_id"]: row for row in features.table().to_pylist()},
            levels,
            {row["feature_id"] for row in bands.table().to_pylist() if row["band"] == -1},
        )


def describe_tree(tree: Forest, vocabulary: Vocabulary) -> Iterator[dict[str, Any]]:
    """Each node's rule and its own condition, and a row for each leaf under each node."""
    paths: dict[int, list[tuple[int, str]]] = {0: [(0, "true")]}
    for node, left in enumerate(tree.left.tolist()):
        path = paths[node]
        rule = " and ".join(condition for _, condition in path[1:]) or "true"
        parent = path[-2][0] if node else None
        place = {"item_id": node, "parent_id": parent, "value": len(path) - 1}
        yield {"part": "node", "content": rule} | place
        yield {"part": "condition", "content": path[-1][1]} | place
        if left == node:
            yield from ({"part": "leaf", "item_id": node, "parent_id": above} for above, _ in path)
        else:
            for child, condition in enumerate(_conditions(tree, node, vocabulary), start=left):
                paths[child] = [*path, (child, condition)]


def _conditions(tree: Forest, node: int, vocabulary: Vocabulary) -> list[str]:
    """The predicates of the left and the right child."""
    position, bins = int(tree.feature[node]), int(tree.left_bins[node])
    column = vocabulary.columns[position]
    feature = vocabulary.features[column["feature_id"]]
    name, gaps_go_left = quote(feature["output_name"]), bins & 1
    if feature["kind"] == "category":
        levels = vocabulary.levels[column["feature_id"]]
        codes = np.array(list(levels), float)
        x = np.zeros((len(codes), len(vocabulary.columns)))
        x[:, position] = codes if column["code"] is None else codes == column["code"]
        found = zip(levels.values(), tree.bins.apply(x)[:, position].tolist(), strict=True)
        # Levels that training never saw go with the gaps, so the other side is the one listed.
        listed = sorted(level for level, at in found if (bins >> at) & 1 != gaps_go_left)
        among = f"in ({', '.join(map(literal, listed))})"
        sides = [f"{name} {among}", f"{name} not {among}"][:: -1 if gaps_go_left else 1]
    else:
        edge = tree.bins.edges[position, bins.bit_length() - 2] if bins > 1 else np.inf
        if np.isinf(edge):
            return [f"{name} is not null", f"{name} is null"][:: -1 if gaps_go_left else 1]
        value = _value(float(edge), feature["kind"])
        sides = [f"{name} <= {value}", f"{name} > {value}"]
    if column["feature_id"] in vocabulary.with_gaps:
        sides[1 - gaps_go_left] = f"({sides[1 - gaps_go_left]} or {name} is null)"
    return sides


def _value(edge: float, kind: str) -> str:
    if kind == "date":
        moment = datetime(1970, 1, 1) + timedelta(microseconds=round(edge * 864e8))
        return f"date '{moment.date()}'" if edge.is_integer() else f"timestamp '{moment}'"
    text = repr(edge).removesuffix(".0")
    # SQL reads a long decimal to another double than Python wrote, unless it has an exponent.
    return f"{text}e0" if len(text) > 14 and "e" not in text else text

"""A tree's nodes as SQL predicates on the user's columns in uplift__units."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from upliftdb.deploy.conditions import Condition, Vocabulary
from upliftdb.learners.forest.ensemble import Forest


@dataclass(frozen=True)
class Layout:
    """The rows of int_uplift__matrix_columns, in order, and the features that have gaps."""

    columns: list[dict[str, Any]]
    with_gaps: set[int]


def describe_tree(tree: Forest, layout: Layout, vocabulary: Vocabulary) -> Iterator[dict[str, Any]]:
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
            for child, side in enumerate(_conditions(tree, node, layout, vocabulary), start=left):
                paths[child] = [*path, (child, vocabulary.predicate(side))]


def _conditions(tree: Forest, node: int, layout: Layout, vocabulary: Vocabulary) -> list[Condition]:
    """Those of the left and the right child."""
    position, bins = int(tree.feature[node]), int(tree.left_bins[node])
    column, gaps_go_left = layout.columns[position], bins & 1
    feature, gaps_last = column["feature_id"], slice(None, None, -1 if gaps_go_left else 1)
    if vocabulary.features[feature]["kind"] == "category":
        codes = np.array(list(vocabulary.levels[feature]))
        x = np.zeros((len(codes), len(layout.columns)))
        x[:, position] = codes if column["code"] is None else codes == column["code"]
        found = zip(codes.tolist(), tree.bins.apply(x)[:, position].tolist(), strict=True)
        # Levels that training never saw go with the gaps, so the other side is the one listed.
        listed = tuple(code for code, at in found if (bins >> at) & 1 != gaps_go_left)
        sides = [Condition(feature, codes=listed, is_negated=n) for n in (False, True)][gaps_last]
    else:
        edge = tree.bins.edges[position, bins.bit_length() - 2] if bins > 1 else np.inf
        if np.isinf(edge):
            return [Condition(feature), Condition(feature, takes_values=False)][gaps_last]
        sides = [Condition(feature, high=float(edge)), Condition(feature, low=float(edge))]
    if feature in layout.with_gaps:
        sides[1 - gaps_go_left] = replace(sides[1 - gaps_go_left], takes_gaps=True)
    return sides

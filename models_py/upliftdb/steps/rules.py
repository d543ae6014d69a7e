"""Rules that can be typed into a campaign tool: a row for each leaf of a policy tree."""

from __future__ import annotations

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.deploy.conditions import Vocabulary
from upliftdb.deploy.policy_tree import Node, Search
from upliftdb.deploy.rule_bands import Banded
from upliftdb.steps.relations import Relation, first_row, numbers

_RULES = pa.schema(
    dict.fromkeys(["rule_id", "arm_id"], pa.int32())
    | dict.fromkeys(["rule", "encoded_rule", "words"], pa.string())
)
_MOST_FEATURES = 40
# Under a budget, what is spent counts this many times more, until the rules fit within it.
_PRICES = (0, 0.25, 0.5, 1, 2, 4, 8)


def fit(study: Relation, features: Relation, spellings: Relation, examples: Relation) -> pa.Table:
    if not len(rows := examples.table().sort_by("draw")):
        return _RULES.empty_table()
    vocabulary = Vocabulary.read(features.table(), spellings.table())
    rewards, costs = (_by_arm(rows, name) for name in ("reward_", "spend_"))
    columns = _telling_features(rows, vocabulary, rewards)
    tree = Node(int(rewards.sum(axis=0).argmax()))
    if columns:
        bands = np.array([column.bands for column in columns])
        search = Search(bands, _masks(columns, rewards), rewards, numbers(rows, "block_id"))
        is_limited = json.loads(first_row(study)["plan"])["money"]["is_limited"]
        allowed = numbers(rows, "budget_share").sum() if is_limited else np.inf
        tree = _within_budget(search, costs, allowed)
    rules = []
    for rule_id, (masks, arm) in enumerate(tree.leaves(), start=1):
        conditions = [columns[at].condition(mask) for at, mask in masks.items()]
        rules.append(
            {
                "rule_id": rule_id,
                "arm_id": arm,
                "rule": " and ".join(map(vocabulary.predicate, conditions)) or "true",
                "encoded_rule": " and ".join(map(vocabulary.encoded, conditions)) or "true",
                "words": " and ".join(map(vocabulary.words, conditions)) or "everyone",
            }
        )
    return pa.Table.from_pylist(rules, _RULES)


def _by_arm(rows: pa.Table, prefix: str) -> np.ndarray:
    treated = [numbers(rows, name) for name in rows.column_names if name.startswith(prefix)]
    return np.column_stack([np.zeros(len(rows)), *treated])


def _telling_features(rows: pa.Table, vocabulary: Vocabulary, rewards: np.ndarray) -> list[Banded]:
    """A cluster that was assigned whole gets one decision, so its rules ask about the cluster."""
    cluster = pc.index_in(rows["whole_cluster"], rows["whole_cluster"].drop_null().unique())
    members = np.flatnonzero(cluster.is_valid())
    _, first, own = np.unique(cluster.drop_null(), return_index=True, return_inverse=True)
    columns = []
    for at, feature in sorted(vocabulary.features.items()):
        column = Banded.of(at, numbers(rows, f"v{at}"), feature["kind"] == "category")
        bands = column.bands[members]
        if len(column.questions(rewards)) and np.array_equal(bands, bands[first][own]):
            columns.append(column)
    if len(columns) > _MOST_FEATURES:
        columns = sorted(columns, key=lambda column: -column.strength(rewards))[:_MOST_FEATURES]
    return columns


def _masks(columns: list[Banded], rewards: np.ndarray) -> np.ndarray:
    """Every feature's questions in one array. The padding asks nothing, and so never wins."""
    questions = [column.questions(rewards) for column in columns]
    masks = np.zeros((len(questions), *np.max([each.shape for each in questions], axis=0)), bool)
    for padded, each in zip(masks, questions, strict=True):
        padded[: each.shape[0], : each.shape[1]] = each
    return masks


def _within_budget(search: Search, costs: np.ndarray, budget: float) -> Node:
    """Rules that cost too much reach only a random share of those who meet them."""
    found = []
    for price in _PRICES:
        tree = replace(search, rewards=search.rewards - price * costs).best()
        spent = replace(search, rewards=costs).earned(tree).sum()
        found.append((search.earned(tree).sum() * (budget / spent if spent > budget else 1), tree))
        if spent <= budget:
            break
    return max(found, key=lambda each: each[0])[1]

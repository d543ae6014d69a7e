"""Fit a formula to a larger model's predictions, growing it until it is faithful to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from upliftdb.deploy.formula import Formula, Slope, Test
from upliftdb.learners.lightgbm_models import REPEATABLE, THREADS
from upliftdb.learners.parallel import in_threads
from upliftdb.learners.walking import LEAF

_LEAVES = 16
_TREES_A_STEP = 10
# Leaves are counted in this share of the predictions' standard deviation.
_UNIT = 1e-4


@dataclass(frozen=True)
class Examples:
    """Rows of features. Those that are `held_out` measure faithfulness, and are not fitted on."""

    v: np.ndarray
    is_category: np.ndarray
    weight: np.ndarray
    held_out: np.ndarray

    @classmethod
    def padded(
        cls, v: np.ndarray, is_category: np.ndarray, weight: np.ndarray, size: int
    ) -> Examples:
        """Few rows would show too little of the model, so copies follow, with some values swapped."""
        rng, n = np.random.default_rng(0), len(v)
        origin = np.arange(max(n, size)) % n
        rows = v[origin]
        for column in rows[n:].T:
            swapped = rng.random(len(column)) < 0.5
            column[swapped] = rng.permutation(column)[swapped]
        return cls(rows, is_category, weight[origin], origin % 8 == 4)


def distil_all(
    v: np.ndarray,
    is_category: np.ndarray,
    weight: np.ndarray,
    predict: Callable[[np.ndarray], dict[str, np.ndarray]],
    standard: Callable[[str, np.ndarray], tuple[float, int]],
) -> dict[str, tuple[Formula, float]]:
    """A formula for each of the predictions, held to its `standard`: a fidelity, and the most trees.

    If one falls short of a high standard, all are fitted again on more examples.
    """
    for size in dict.fromkeys(
        [max(len(v), n) for n in (min(max(4 * len(v), 4000), 16_000), 40_000)]
    ):
        examples = Examples.padded(v, is_category, weight, size)
        jobs = {n: (examples, each, *standard(n, each)) for n, each in predict(examples.v).items()}
        found = dict(zip(jobs, in_threads(lambda job: distil(*job), jobs.values()), strict=True))
        if not any(enough > max(0.995, found[n][1]) for n, (_, _, enough, _) in jobs.items()):
            break
    return found


def distil(
    examples: Examples, target: np.ndarray, enough: float, most_trees: int
) -> tuple[Formula, float]:
    """The formula, and the share of the held-out variance of `target` that it reproduces."""
    fitted, held_out = ~examples.held_out, examples.held_out
    v, weight = examples.v, examples.weight
    level, spread = float(np.average(target, weights=weight)), float(target.std())
    if spread <= 1e-9 * abs(level) or not held_out.any():
        return _formula(level, [], 1.0, [], v), 1.0

    def fidelity(error: np.ndarray) -> float:
        return 1 - float(np.average((error / spread) ** 2, weights=weight[held_out]))

    slopes = _slopes(v[fitted], examples.is_category, weight[fitted], target[fitted] - level)
    rest = target - level - sum(slope.apply(v[:, slope.feature]) for slope in slopes)
    settings = REPEATABLE | {
        "objective": "l2",
        "num_leaves": _LEAVES,
        "learning_rate": 0.3,
        "min_data_in_leaf": 5,
        "min_data_per_group": 5,
        "cat_smooth": 1,
        "cat_l2": 1,
        "max_bin": 127,
        "boost_from_average": False,
    }
    categories = np.flatnonzero(examples.is_category).tolist()
    data = lightgbm.Dataset(
        v[fitted], rest[fitted] / spread, weight=weight[fitted], categorical_feature=categories
    )
    booster, error, n_trees = lightgbm.Booster(settings, data), rest[held_out], 0
    while fidelity(error) < enough and n_trees < most_trees:
        for _ in range(_TREES_A_STEP):
            booster.update()
        if booster.num_trees() == n_trees:
            break
        added = booster.predict(v[held_out], start_iteration=n_trees, num_threads=THREADS)
        error = error - spread * np.asarray(added)
        n_trees = booster.num_trees()
    trees = (
        [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]] if n_trees else []
    )
    formula = _formula(level, slopes, spread * _UNIT, trees, v)
    return formula, fidelity(target[held_out] - formula.predict(v[held_out].T)[0])


def short_number(low: float, high: float) -> float:
    """The number with the fewest digits that is at least `low` and under `high`."""
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((number for number in (0.0, *rounded) if low <= number < high), float(low))


def _slopes(
    v: np.ndarray, is_category: np.ndarray, weight: np.ndarray, target: np.ndarray
) -> list[Slope]:
    """Trees draw a slope as many steps. Where slopes explain little, trees would have to undo them."""
    lines = []
    for feature in np.flatnonzero(~is_category):
        known = v[:, feature][~np.isnan(v[:, feature])]
        low, high = np.quantile(known, [0.001, 0.999]) if len(known) else (0, 0)
        if low < high and len(np.unique(known[:2000])) > 4:
            kept = known.clip(low, high)
            lines.append(Slope(int(feature), low, high, kept.mean(), 1 / kept.std()))
    if not lines:
        return []
    terms = np.column_stack([line.apply(v[:, line.feature]) for line in lines])
    weighted = terms.T * (weight / weight.sum())
    gram, moment = weighted @ terms, weighted @ target
    found = np.linalg.solve(gram + 1e-3 * np.eye(len(lines)), moment)
    if found @ moment < 0.5 * (variance := np.average(target**2, weights=weight)):
        return []
    return [
        Slope(line.feature, line.low, line.high, line.centre, line.slope * size)
        for line, size in zip(lines, found, strict=True)
        if size**2 > 2e-4 * variance
    ]


def _formula(
    level: float, slopes: list[Slope], scale: float, trees: list[dict[str, Any]], v: np.ndarray
) -> Formula:
    """From LightGBM's description of its trees."""
    shape = len(trees), 2 * _LEAVES - 1
    test, child = np.full(shape, LEAF, np.int32), np.zeros(shape, np.uint8)
    value, numbers = np.zeros(shape, np.int32), dict[tuple[Any, ...], int]()
    for tree, root in enumerate(trees):
        nodes = [root]
        for at, node in enumerate(nodes):
            value[tree, at] = round(
                node["leaf_value" if "leaf_value" in node else "internal_value"] / _UNIT
            )
            if "left_child" in node:
                names = "split_feature", "threshold", "missing_type", "default_left"
                test[tree, at] = numbers.setdefault(tuple(node[n] for n in names), len(numbers))
                child[tree, at] = len(nodes)
                nodes += [node["left_child"], node["right_child"]]
    known = {f: np.sort(v[:, f][~np.isnan(v[:, f])]) for f in {split[0] for split in numbers}}
    tests = [_test(known[split[0]], *split) for split in numbers]
    return Formula(level, slopes, scale, tests, test, child, value)


def _test(known: np.ndarray, feature: int, limit: Any, gaps: str, gaps_go_left: bool) -> Test:
    if isinstance(limit, str):
        return Test(feature, None, sorted(map(int, limit.split("||"))), False)
    below = int(np.searchsorted(known, limit, "right"))
    if 0 < below < len(known):
        limit = short_number(known[below - 1], known[below])
    # Where the study had no gaps, one counts as the median.
    return Test(feature, limit, [], gaps_go_left if gaps == "NaN" else 2 * below > len(known))

"""Fit a formula to a larger model's predictions, growing it until it is faithful to them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from upliftdb.deploy.examples import Examples
from upliftdb.deploy.formula import Formula, Slope, Test
from upliftdb.learners.boosting import Boosted, Growth, Member, add_trees
from upliftdb.learners.forest.splitting import CAUSAL, Rule
from upliftdb.learners.parallel import in_threads
from upliftdb.learners.walking import LEAF

_GROWTH = Growth(Rule(CAUSAL, least_rows=5, prior=0.01, noise=1.0), leaves=16, rate=0.3)
_TREES_A_STEP = 10
# Leaves are counted in this share of the predictions' standard deviation.
_UNIT = 1e-4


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
        no_nodes = (np.zeros((0, 2 * _GROWTH.leaves - 1), kind) for kind in ("i4", "u1", "i4"))
        return Formula(level, [], 1.0, [], *no_nodes), 1.0

    def fidelity(error: np.ndarray) -> float:
        return 1 - float(np.average((error / spread) ** 2, weights=weight[held_out]))

    slopes = _slopes(v[fitted], examples.is_category, weight[fitted], target[fitted] - level)
    rest = target - level - sum(slope.apply(v[:, slope.feature]) for slope in slopes)
    bins, binned, _ = examples.columns
    rows = held_out, rest / spread, weight / weight.mean(), np.zeros(len(v), np.float32)
    member = Member.of(_GROWTH, most_trees + _TREES_A_STEP, bins, binned, *rows)
    n_trees, rest = 0, rest[held_out]
    while fidelity(rest - spread * member.held_out_raw) < enough and n_trees < most_trees:
        add_trees(member, n_trees, n_trees + _TREES_A_STEP)
        if not member.gains[n_trees].any():
            break
        n_trees += _TREES_A_STEP
    formula = _formula(level, slopes, spread, member.finished(bins, n_trees), examples)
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
    level: float, slopes: list[Slope], spread: float, trees: Boosted, examples: Examples
) -> Formula:
    """With each test once, in the form that SQL can ask."""
    nodes, features = trees.nodes, examples.columns.feature[trees.columns][trees.nodes.feature]
    test, child = nodes.test.copy(), nodes.child.copy()
    value, numbers = np.rint(nodes.value / _UNIT).astype(np.int32), dict[tuple[Any, ...], int]()
    for tree, node in np.ndindex(test.shape):
        if (asked := test[tree, node]) == LEAF:
            continue
        passes_gaps, codes = bool(nodes.passes_gaps[asked]), None
        if np.isnan(limit := nodes.limit[asked]):
            # A category's test lists the levels that do not go where gaps and other levels go.
            codes = tuple(np.flatnonzero(nodes.failing[asked] == passes_gaps).tolist())
            pair = slice(child[tree, node], child[tree, node] + 2)
            for part in (test, child, value) if passes_gaps else ():
                part[tree, pair] = part[tree, pair][::-1]
        split = int(features[asked]), float(limit) if codes is None else codes, passes_gaps
        test[tree, node] = numbers.setdefault(split, len(numbers))
    ordered = {feature: np.sort(examples.v[:, feature]) for feature in set(features.tolist())}
    tests = [_test(ordered[split[0]], *split) for split in numbers]
    return Formula(level, slopes, spread * _UNIT, tests, test, child, value)


def _test(
    ordered: np.ndarray, feature: int, limit: float | tuple[int, ...], passes_gaps: bool
) -> Test:
    """`ordered` has the feature's values, with any gaps last."""
    if isinstance(limit, tuple):
        return Test(feature, None, [*limit], False)
    below, known = np.searchsorted(ordered, [limit, np.inf], "right").tolist()
    if 0 < below < known:
        limit = short_number(ordered[below - 1], ordered[below])
    # Where the study had no gaps, one counts as the median.
    passes_gaps = passes_gaps if known < len(ordered) else 2 * below > known
    return Test(feature, float(np.clip(limit, -1e300, 1e300)), [], passes_gaps)

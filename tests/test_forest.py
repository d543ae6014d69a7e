import numpy as np
import pytest

from upliftdb.learners import UpliftForest
from upliftdb.learners.forest.binning import Bins
from upliftdb.learners.forest.ensemble import Forest, Shape
from upliftdb.learners.forest.splitting import CRITERIA, PRIOR_ROWS


def sample(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 30, (rows, 4)).astype(float)
    x[rng.random(rows) < 0.2, 1] = np.nan
    arm = rng.integers(0, 3, rows)
    chance = 0.3 + 0.3 * (arm == 1) * (x[:, 0] > 12) + 0.3 * (arm == 2) * np.isnan(x[:, 1])
    return x, 1.0 * (rng.random(rows) < chance), arm


def divergence(criterion, p, q):
    if criterion == "kl":
        return p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))
    return 2 * (p - q) ** 2 if criterion == "euclidean" else (p - q) ** 2 * (1 / q + 1 / (1 - q))


def gain(criterion, y, arm, left):
    means = np.bincount(arm, y) / np.bincount(arm)
    counts = np.array([np.bincount(arm[side], minlength=3) for side in (left, ~left)])
    if counts.min() < 2 or counts.sum(axis=1).min() < 100:
        return -np.inf
    totals = np.array([np.bincount(arm[side], y[side]) for side in (left, ~left)])
    shrunk = (totals + PRIOR_ROWS * means) / (counts + PRIOR_ROWS)
    if criterion == "causal":
        gap, variance = shrunk[0] - shrunk[1], np.sum(1 / (counts + PRIOR_ROWS), axis=0)
        return np.sum((gap[1:] - gap[0]) ** 2 / (variance[1:] + variance[0]))
    sides = [divergence(criterion, each[1:], each[0]).sum() for each in (*shrunk, means)]
    return left.mean() * sides[0] + (1 - left.mean()) * sides[1] - sides[2]


def exact_leaves(criterion, x, y, arm, rows, depth):
    """Try every threshold of every feature, with the gaps on either side."""
    splits = [
        (values <= threshold) | (np.isnan(values) & gaps_left)
        for values in x[rows].T
        for threshold in np.r_[-1, np.unique(values)]
        for gaps_left in (False, True)
    ]
    gains = [gain(criterion, y[rows], arm[rows], left) for left in splits] if depth else [0]
    if max(gains) <= 0:
        return {frozenset(rows)}
    left = splits[np.argmax(gains)]
    return set.union(
        *(exact_leaves(criterion, x, y, arm, rows[s], depth - 1) for s in (left, ~left))
    )


def grow(x, y, arm, shape, key=None):
    bins = Bins.fit(x, np.zeros(x.shape[1], bool))
    key = np.arange(len(y)) if key is None else key
    return Forest.fit(bins, bins.apply(x), arm, y, np.ones(len(y)), key, 3, shape, 0), bins.apply(x)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_histogram_grower_finds_the_exact_tree(criterion):
    x, y, arm = sample()
    tree, binned = grow(x, y, arm, Shape(1, 3, 100, None, criterion, honest=False))
    leaves = tree.first_tree_leaves(binned)
    found = {frozenset(np.flatnonzero(leaves == leaf)) for leaf in set(leaves)}
    assert len(found) > 4 and found == exact_leaves(criterion, x, y, arm, np.arange(len(y)), 3)


def test_an_out_of_bag_score_ignores_the_outcomes_of_its_whole_cluster():
    x, y, arm = sample()
    key, shape = np.arange(len(y)) // 30, Shape(40, 4, 20, None, "kl")
    scores = []
    for outcome in (y, np.where(key == 7, 1 - y, y)):
        forest, binned = grow(x, outcome, arm, shape, key)
        scores.append(forest.predict(binned, key))
    np.testing.assert_array_equal(scores[0][key == 7], scores[1][key == 7])
    assert not np.allclose(scores[0][key == 8], scores[1][key == 8])


def test_honest_leaves_that_lack_an_arm_keep_their_parents_uplift():
    x, y, arm = sample(300)
    forest, _ = grow(x, 5.0 * (arm > 0) + 0.01 * y, arm, Shape(20, None, 1))
    assert len(forest.uplift) > 200
    np.testing.assert_allclose(forest.uplift, 5, atol=0.02)


def test_any_thread_count_gives_the_same_forest():
    x, y, arm = sample()
    one, three = (
        UpliftForest(30, max_features=2, n_jobs=n, oob_score=True).fit(x, y, arm) for n in (1, 3)
    )
    np.testing.assert_array_equal(one.predict(x), three.predict(x))
    assert np.corrcoef(one.oob_prediction_[:, 0], x[:, 0] > 12)[0, 1] > 0.5


def test_each_rule_selects_exactly_its_leafs_rows(churn, hillstrom):
    for results, control in ((churn, "なし"), (hillstrom, "No E-Mail")):
        nodes = results.table("tree_nodes")
        outcome, arm = nodes.outcome[0], nodes.arm[0]
        leaves = nodes[(nodes.outcome == outcome) & (nodes.arm == arm) & nodes.is_leaf]
        assert len(leaves) > 2
        total = 0
        for leaf in leaves.itertuples():
            units = results.query(
                f"from (from uplift__units where {leaf.rule}) as units left join (select unit_id, uplift, step from "
                "uplift__scores where (learner, outcome, arm) = ('tree', ?, ?)) using (unit_id)",
                outcome,
                arm,
            )
            test = units[units.step == 3]
            total += len(units)
            assert test.uplift.nunique() == 1
            assert [sum(test.arm == arm), sum(test.arm == control)] == [
                leaf.n_treated,
                leaf.n_control,
            ]
            means = test.groupby("arm")[outcome].mean()
            assert leaf.uplift == pytest.approx(means[arm] - means[control])
        assert total == len(results.table("units"))

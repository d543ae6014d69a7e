"""The booster, and the histograms and the tree walk that it is made of."""

import lightgbm
import numpy as np
import pytest
from scipy.special import expit

from upliftdb.learners import links
from upliftdb.learners.boosting import Boosted, Trees, boost
from upliftdb.learners.design import Design
from upliftdb.learners.forest.binning import BINS
from upliftdb.learners.forest.growing import Limits, Tree, descend, grow
from upliftdb.learners.forest.histograms import CELL, data_of, fill, packed
from upliftdb.learners.forest.splitting import CAUSAL, Rule
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.lightgbm_models import REPEATABLE, THREADS
from upliftdb.learners.serialisation import from_json, to_json

IS_CATEGORY = np.array([False, False, False, True, True])


def rows(rng, levels, gappy, n=9000):
    x = np.c_[rng.normal(size=(n, 3)).round(1), rng.integers(0, [levels, 4], (n, 2))]
    x[:, gappy] = np.where(rng.random((n, len(gappy))) < 0.1, np.nan, x[:, gappy])
    return x


def signal(x):
    return np.nan_to_num(x[:, 0], nan=2) * x[:, 1] + (x[:, 3] % 7 < 3) + (x[:, 4] == 2) * x[:, 2]


def data_for(binned, is_category, arm, weight, total):
    words = packed(binned, np.arange(len(binned), dtype=np.uint32))
    sums = [each.astype(np.float32) for each in (weight, total)]
    return data_of(words, is_category, arm.astype(np.uint8), int(arm.max()) + 1, *sums)


@pytest.mark.parametrize("width", [1, 8, 19])
def test_a_histogram_has_each_cells_count_weight_and_total(width):
    rng, n = np.random.default_rng(width), 20_000
    binned, arm = rng.integers(0, BINS, (n, width), np.uint8), rng.integers(0, 3, n)
    weight, total = rng.lognormal(0, 2, n), rng.normal(size=n) * 1e6
    data = data_for(binned, np.zeros(width, bool), arm, weight, total)
    some = np.flatnonzero(rng.random(n) < 0.6).astype(np.uint32)
    histogram = np.empty((3, width, BINS, CELL), np.int32)
    fill(histogram, data, some, np.ones(width, bool))
    expected = np.zeros((3, width, BINS, 3))
    cells = arm[some, None], np.arange(width), binned[some]
    np.add.at(expected, cells, np.c_[np.ones(n), weight, total][some, None])
    units = np.array([1, data.weight_unit, data.total_unit])
    assert np.array_equal(histogram[..., 0], expected[..., 0])
    assert np.abs(histogram[..., :3] - expected / units).max() < 15


@pytest.mark.parametrize("leaves", [2, 7, 28])
def test_the_walk_on_values_finds_the_leaves_that_were_grown_on_bins(leaves):
    """New rows have gaps in every column, new levels, and values on a threshold."""
    rng = np.random.default_rng(leaves)
    x, new = rows(rng, 100, [0, 3]), rows(rng, 300, [0, 1, 2, 3, 4])
    design = Design.fit(x, IS_CATEGORY)
    bins, binned = Inputs.of(x, design).binned(fine_tails=True)
    data = data_for(binned, IS_CATEGORY, np.zeros(len(x)), np.ones(len(x)), signal(x))
    size, every_row = 2 * leaves - 1, np.arange(len(x), dtype=np.uint32)
    parts = [np.zeros(size, kind) for kind in (np.uint32, np.uint64, np.uint32)]
    tree = Tree(*parts, rng.normal(size=(size, 1)))
    limits = Limits(Rule(CAUSAL, 5, 2.0, 1.0), leaves, leaves, 5, 0.0)
    spans, gains = grow(data, every_row.copy(), np.ones(5, bool), limits, 0, tree)
    assert len(spans) == size

    leaf = np.empty(len(new), np.uint32)
    descend(bins.apply(new), every_row, tree, leaves, leaf)
    model = Boosted.of(bins, Tree(*(part[None] for part in tree)), gains[None])
    found = from_json(to_json(model)).predict(Inputs.of(new, design))
    assert found.tolist() == tree.uplift[leaf, 0].tolist()


@pytest.mark.parametrize(
    ("link", "objective"), [("identity", "l2"), ("logit", "binary"), ("log", "poisson")]
)
def test_boosting_is_as_accurate_as_lightgbm(link, objective):
    rng = np.random.default_rng(0)
    x, new = (rows(rng, 30, [0, 3], 20_000) for _ in range(2))
    raw = signal(x) / 3
    y = {
        "identity": raw + rng.normal(size=len(x)),
        "logit": 1.0 * (rng.random(len(x)) < expit(raw)),
        "log": 1.0 * rng.poisson(np.exp(raw)),
    }[link]
    design, fold = Design.fit(x, IS_CATEGORY), np.arange(len(x)) % 4
    start = np.full(len(x), links.to_raw(link, y.mean()), np.float32)
    rest = np.ones(len(x)), fold, Trees(10, 0.08, 0.004), 0
    ours = boost(Inputs.of(x, design), link, [y] * 4, [start] * 4, *rest)[0]

    settings = {"objective": objective, "num_leaves": 10, "learning_rate": 0.08}
    training = lightgbm.Dataset(x[fold > 0], y[fold > 0], categorical_feature=[3, 4])
    theirs = lightgbm.train(
        REPEATABLE | settings,
        training,
        400,
        [training.create_valid(x[fold == 0], y[fold == 0])],
        callbacks=[lightgbm.early_stopping(15, verbose=False)],
    )
    own_error = np.std(ours.predict(Inputs.of(new, design)) - signal(new) / 3)
    their_error = np.std(theirs.predict(new, raw_score=True, num_threads=THREADS) - signal(new) / 3)
    assert own_error < 1.05 * their_error


def test_noise_gets_no_trees():
    rng = np.random.default_rng(0)
    x, y = rows(rng, 30, [0, 3]), rng.normal(size=9000)
    inputs, start = Inputs.of(x, Design.fit(x, IS_CATEGORY)), np.zeros(9000, np.float32)
    rest = np.ones(9000), np.arange(9000) % 4, Trees(10, 0.08, 0.004), 0
    assert boost(inputs, "identity", [y] * 4, [start] * 4, *rest) == []

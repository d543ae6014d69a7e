"""The tree walk agrees with LightGBM to the last digit."""

import lightgbm
import numpy as np
import pytest

from upliftdb.learners.boosting import REPEATABLE
from upliftdb.learners.walking import Nodes


@pytest.mark.parametrize("leaves", [2, 7, 28])
@pytest.mark.parametrize("least_rows", [5, 10_000])
def test_gaps_categories_and_values_on_a_threshold(leaves, least_rows):
    rng = np.random.default_rng(leaves)

    def rows(levels, gappy):
        x = np.c_[rng.normal(size=(9000, 3)).round(1), rng.integers(0, [levels, 4], (9000, 2))]
        x[:, gappy] = np.where(rng.random((9000, len(gappy))) < 0.1, np.nan, x[:, gappy])
        return x

    x = rows(100, [0, 3])
    y = np.nan_to_num(x[:, 0], nan=2) * x[:, 1] + (x[:, 3] % 7 < 3) + (x[:, 4] == 2) * x[:, 2]
    settings = {"num_leaves": leaves, "min_data_in_leaf": least_rows, "min_data_per_group": 5}
    data = lightgbm.Dataset(x, y, categorical_feature=[3, 4])
    booster = lightgbm.train(REPEATABLE | settings | {"feature_pre_filter": False}, data, 40)
    nodes, new = Nodes.read(booster.model_to_string()), rows(300, [0, 1, 2, 3, 4])
    on_first = np.append(nodes.limit[(nodes.feature == 0) & (abs(nodes.limit) > 1e-30)], 0)
    new[: len(on_first), 0], new[-1, 3] = on_first, -1
    assert nodes.predict(new).tolist() == booster.predict(new, num_threads=1).tolist()

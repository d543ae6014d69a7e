"""What the learners take. In each case the true uplift is 2 for responders, and 0 for the rest."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import estimator_checks_generator

from upliftdb import learners
from upliftdb.learners import ClassTransformLearner, LearnerSet, TLearner, UpliftForest, UpliftTree

N = 2000
RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.random(N), "b": RNG.random(N)})
W, RESPONDS = RNG.integers(0, 2, N), (X.a > 0.5).to_numpy()
Y = 2.0 * W * RESPONDS + RNG.normal(0, 0.5, N)


def assert_found(uplift):
    assert [uplift[RESPONDS].mean(), uplift[~RESPONDS].mean()] == pytest.approx([2, 0], abs=0.3)


def fitted(x, y=Y, treatment=W, **settings):
    return TLearner(randomized=True, **settings).fit(x, y, treatment)


@pytest.mark.parametrize("frame", [pl.from_pandas, pa.table])
def test_columns_of_any_frame_are_found_by_name(frame):
    table = pd.DataFrame({"kind": np.where(RESPONDS, "yes", "no"), "b": X.b, "c": X.b**2})
    assert_found(fitted(frame(table)).predict(frame(table.iloc[:, ::-1])))


def test_a_gap_does_not_hide_the_levels_of_an_integer_category():
    kinds = pd.Series(1 * RESPONDS)
    with_gap = kinds.where(kinds.index > 0).astype("category")
    assert_found(fitted(X.assign(a=kinds.astype("category"))).predict(X.assign(a=with_gap)))


@pytest.mark.parametrize(
    "spell",
    [
        lambda a: Decimal(f"{a:.6f}"),
        float,
        lambda a: date(2000, 1, 1) + timedelta(days=9000 * a),
        lambda a: timedelta(days=9000 * a),
        lambda a: str(date(2000, 1, 1) + timedelta(days=9000 * a)),
    ],
)
def test_objects_that_have_an_order_are_learned_as_numbers(spell):
    def column(values):
        return pd.Series(map(spell, values), dtype=object)

    assert_found(fitted(X.assign(a=column(X.a))).predict(X.assign(a=column(X.a + 2e-4))))


def test_a_sparse_matrix_and_named_arms():
    x, arms = sparse.csr_array(X.to_numpy()), np.where(W, "coupon", "none")
    model = fitted(x, treatment=arms, control="none")
    assert_found(model.predict(x))
    assert (
        list(model.arms_) == list(UpliftTree().fit(x, Y, arms, control="none").arms_) == ["coupon"]
    )


def test_the_level_of_the_outcome_changes_nothing():
    names = ["auto", "s", "t", "x", "r", "dr", "class_transform", "tree", "forest"]
    for uplift in LearnerSet(names, randomized=True).fit(X, Y + 1e7, W).predict_all(X).values():
        assert_found(uplift)
    assert_found(ClassTransformLearner().fit(X, Y + 100, W).predict(X))
    assert_found(UpliftForest(50).fit(X, Y + 1e7, W).predict(X))


def test_a_yes_or_no_uplift_stays_within_one():
    y = np.where(RESPONDS, W, 1 - W)
    found = LearnerSet(["x", "r", "dr", "forest"]).fit(X, y, W).predict_all(X * 9 - 4)
    assert max(np.abs(uplift).max() for uplift in found.values()) == 1


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda: fitted(X.assign(sent=np.where(W, "y", "n"))), "'sent' of X gives away"),
        (lambda: fitted(np.column_stack([X, 5 - W])), "Column 2 of X gives away"),
        (lambda: fitted(X.astype(str)), "'a' holds numbers as text"),
        (
            lambda: fitted(X.assign(a=RESPONDS.astype(str))).predict(X),
            "none of its training levels",
        ),
        (lambda: fitted(X, pd.Series(Y)[::-1]), "different orders"),
        (lambda: fitted(X.to_numpy(), pd.Series(Y), pd.Series(W)[::-1]), "different orders"),
        (lambda: fitted(X, treatment=np.where(W, "a", "b")), "control="),
        (lambda: fitted(X, lightgbm={"num_leafs": 4}), "no setting"),
        (lambda: fitted(X, lightgbm={"num_leaves": -1}), "LightGBM refuses"),
        (lambda: LearnerSet(["q"]).fit(X, Y, W), "learners must be"),
        (lambda: UpliftForest(max_features="half").fit(X, Y, W), "max_features"),
        (lambda: UpliftForest(criterion="kl").fit(X, Y, W), "yes/no"),
        (lambda: UpliftTree(max_depth=-1).fit(X, Y, W), "at least 1"),
    ],
)
def test_bad_input_is_a_value_error(fit, message):
    with pytest.raises(ValueError, match=message):
        fit()


def test_a_grid_search_prefers_the_tree_that_can_split():
    search = GridSearchCV(UpliftTree(), {"min_samples_leaf": [900, 50]}, cv=2, error_score="raise")
    assert search.fit(X, np.column_stack([Y, W])).best_params_ == {"min_samples_leaf": 50}
    with sklearn.config_context(enable_metadata_routing=True):
        assert search.fit(X, Y, treatment=W).best_score_ == pytest.approx(0.25, abs=0.06)


class WithTreatment:
    """The checks give no treatment and few rows, so every row is put in each arm, twelve times."""

    def fit(self, X, y):
        x = X.tocsr() if sparse.issparse(X) else X if hasattr(X, "iloc") else np.asarray(X)
        if y is None or not len(np.asarray(y)) == x.shape[0] > 0:
            return super().fit(X, y, np.zeros(1))
        rows = np.tile(np.arange(x.shape[0]), 24)
        treated = np.arange(len(rows)) < len(rows) / 2
        return super().fit(getattr(x, "iloc", x)[rows], np.asarray(y)[rows], treated)

    def score(self, X, y):
        return super().score(X, y, np.arange(len(np.asarray(y))) % 2)


class Forest(WithTreatment, learners.UpliftForest):
    pass


class Meta(WithTreatment, learners.SLearner):
    pass


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "learner", [Forest(n_estimators=3), Meta({"n_estimators": 2}, randomized=True)]
)
def test_scikit_learns_checks(learner):
    for estimator, check in estimator_checks_generator(learner):
        if "array_api" not in str(check):
            check(estimator)

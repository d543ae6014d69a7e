import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from studies import plain_table
from upliftdb import learners
from upliftdb.learners import AutoLearner, LearnerSet, TLearner, UpliftForest
from upliftdb.simulate import feature_names, simulate

EVERY = ["auto", "s", "t", "x", "r", "dr", "class_transform", "tree", "forest"]


def noise(rows, treated, seed=0):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return rng, x, 1 * (rng.random(rows) < treated)


def test_with_90_percent_treated_and_no_effect_every_mean_is_near_0():
    rng, x, w = noise(20_000, 0.9)
    scores = LearnerSet(EVERY).fit(x, rng.random(len(x)) < 0.1, w).predict_all(x[:2000])
    assert {name: abs(score.mean()) < 0.02 for name, score in scores.items()} == dict.fromkeys(
        EVERY, True
    )
    assert scores["auto"].std() < 0.005


def test_an_effect_where_a_feature_is_missing_or_in_some_levels_is_found():
    rng, x, w = noise(6000, 0.5)
    x = x.assign(a=x.a.where(x.b > -0.5).sample(frac=1, random_state=0).to_numpy(), empty=np.nan)
    x["kind"] = rng.choice(list("abcd"), len(x))
    truth = x.a.isna() + 1.0 * x.kind.isin(["a", "c"])
    model = LearnerSet(EVERY).fit(x, w * truth + rng.normal(size=len(x)), w)
    for name, score in model.predict_all(x).items():
        assert np.corrcoef(score, truth)[0, 1] > 0.9, name
    unknown, missing = (model.predict(x[:50].assign(kind=level)) for level in ("e", None))
    np.testing.assert_array_equal(unknown, missing)


def test_revenue_stays_revenue_and_scales():
    rng, x, w = noise(4000, 0.5)
    y = rng.choice([0, 0, 123.4, 300], len(x)) * (1 + w * (x.a > 0))
    once, hundredfold = (AutoLearner().fit(x, scale * y, w).predict(x) for scale in (1, 100))
    assert once[x.a > 0].mean() == pytest.approx(106, rel=0.2)
    np.testing.assert_allclose(hundredfold, 100 * once, rtol=0.01, atol=50)


def test_confounding_is_not_mistaken_for_uplift():
    table = simulate("nie_wager_c", 8000, 1)
    x, w = table[feature_names(table)], table.arm == "treated"
    for learner in (AutoLearner(), UpliftForest(50)):
        assert np.sqrt(np.mean((learner.fit(x, table.y, w).predict(x[:2000]) - 1) ** 2)) < 0.15


def test_logged_probabilities_undo_uneven_assignment():
    rng, x, _ = noise(8000, 0.5)
    hidden = rng.random(len(x)) < 0.5
    p = np.where(hidden, 0.8, 0.2)
    w = rng.random(len(x)) < p
    y, given = 2 * hidden + 0.5 * w + rng.normal(size=len(x)), np.where(w, p, 1 - p)
    for name, score in (
        LearnerSet(EVERY).fit(x, y, w, assignment_probability=given).predict_all(x[:500]).items()
    ):
        assert score.mean() == pytest.approx(0.5, abs=0.15), name


@pytest.mark.parametrize("name", learners.__all__)
def test_scikit_learn_conventions_with_two_treated_arms(name):
    rng, x, _ = noise(900, 0.5)
    w = rng.choice([0, 2, 5], len(x))
    y = (w == 5) + 0.1 * rng.normal(size=len(x))
    learner = clone(getattr(learners, name)(random_state=3))
    assert learner.get_params()["random_state"] == 3
    uplift = learner.fit(x, y, w).predict(x[["c", "b", "a"]])
    assert uplift.mean(axis=0) == pytest.approx([0, 1], abs=0.1)
    np.testing.assert_array_equal(uplift, learner.predict(x.to_numpy()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"treatment": np.ones(100)}, "0 for the control"),
        ({"y": np.r_[np.nan, np.ones(99)]}, "missing"),
        ({"X": np.full((100, 2), np.inf)}, "infinite"),
        ({"y": np.ones(99)}, "100 rows"),
    ],
)
def test_bad_input_is_named(change, message):
    arguments = {"X": np.eye(100, 2), "y": np.ones(100), "treatment": np.arange(100) % 2}
    with pytest.raises(ValueError, match=message):
        TLearner().fit(**arguments | change)


def scores_of(plain):
    return (
        plain.table("uplift__scores")
        .query("step > 0")
        .set_index(["unit_id", "learner"])
        .sort_index()
    )


def test_scores_do_not_depend_on_row_order_threads_or_the_last_steps_outcomes(plain, monkeypatch):
    before, table = scores_of(plain), plain_table()
    is_last = table.unit_id.astype(str).isin(before.query("step == 3").reset_index().unit_id)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    plain.put_source(
        table.assign(y=table.y.mask(is_last, 1 - table.y)).sample(frac=1, random_state=0)
    )
    pd.testing.assert_frame_equal(scores_of(plain), before, atol=1e-9)


def test_20_controls_give_wide_intervals_and_a_warning(plain):
    table = plain_table(1000).assign(arm=["control"] * 20 + ["treated"] * 980)
    table.loc[:19, "y"] = 0.0
    plain.put_source(table)
    assert plain.table("uplift__checks").query("check_name == 'small_arm'").status.tolist() == [
        "warn"
    ]
    headline = plain.table("uplift__effects").query("is_headline").iloc[0]
    assert headline.ci_upper - headline.ci_lower > 0.4


def test_a_control_with_one_buyer_can_be_learned_from():
    rng = np.random.default_rng(0)
    x, treated = rng.normal(size=(600, 2)), np.arange(600) >= 60
    y = treated * (rng.random(600) < 0.2) * rng.lognormal(3, 1, 600)
    y[0] = 30
    uplift = TLearner(randomized=True).fit(x, y, treated).predict(x)
    assert uplift.mean() == pytest.approx(y[treated].mean() - 0.5, rel=0.3)


def test_a_feature_that_alternates_from_row_to_row_is_learned():
    rng, x, w = noise(64_000, 0.5)
    x["wave"] = np.arange(len(x)) % 2
    effect = x.wave * (x.a > 0)
    model = LearnerSet(["t", "forest"], randomized=True)
    scores = model.fit(x, w * effect + rng.normal(size=len(x)), w).predict_all(x[:2000])
    assert max(np.std(score - effect[:2000]) for score in scores.values()) < 0.1

"""Each part against its peers, side by side on the same cores.

python -m benchmarks.speed [learners|metrics|forest|forest_growth|matching]
"""

import sys
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import peers, replay
from benchmarks.accuracy import rmse
from benchmarks.common import WORK, arm_numbers, show, timed
from upliftdb.learners import LearnerSet, UpliftForest
from upliftdb.learners.matching import match
from upliftdb.simulate import feature_names, simulate


def arrays(name, rows):
    table = simulate(name, rows, 7)
    x = np.ascontiguousarray(table[feature_names(table)])
    return x, table.y.to_numpy(), arm_numbers(table)[1], table.true_uplift_treated.to_numpy()


def learners():
    x, y, w, truth = arrays("ads", 1_000_000)
    train, test = slice(700_000), slice(700_000, None)
    p = np.full(len(y), w.mean())
    runs = {
        "upliftdb": lambda: (
            LearnerSet(randomized=True).fit(x[train], y[train], w[train]).predict_all(x[test])
        ),
        "causalml": lambda: peers.causalml_meta_learners(
            x[train], w[train], y[train], x[test], p[train], p[test]
        ),
    }
    rows = {}
    for name, run in runs.items():
        seconds, scores = timed(run)
        rows[name] = {"seconds": seconds} | {
            f"RMSE {n}": rmse(s, truth[test]) for n, s in scores.items()
        }
    show("S, T, X, R and DR on 1M rows (70% fitted, 30% scored)", pd.DataFrame(rows).T)


def metrics():
    from causalml.metrics import auuc_score, qini_score
    from sklift import metrics as sklift

    table = simulate("ads", 5_000_000, 7)
    y, w = table.y.to_numpy(float), arm_numbers(table)[1]
    score = table.true_uplift_treated.to_numpy() + np.random.default_rng(0).normal(0, 0.01, len(y))
    settings = replay.settings_for(table[:2000], learners=["t"])
    built = replay.build(settings, WORK / "metrics", "+uplift__metrics")
    built.put_rankings(pd.DataFrame({"given_arm": w, "y": y, "score_0": score}))
    frame = pd.DataFrame({"y": y, "w": w, "score": score})

    def theirs():
        sklift.uplift_by_percentile(y, score, w, bins=10)
        sklift.uplift_at_k(y, score, w, "overall", k=0.3)
        return {
            "qini_sklift": sklift.qini_auc_score(y, score, w),
            "auuc_sklift": sklift.uplift_auc_score(y, score, w),
            "qini_causalml": qini_score(frame)["score"],
            "auuc_causalml": auuc_score(frame)["score"],
        }

    ours, found = timed(lambda: built.table("uplift__metrics").set_index("metric").value)
    peer, expected = timed(theirs)
    gap = max(abs(found[name] - value) for name, value in expected.items())
    show(
        "Deciles and metrics of 5M rows",
        [{"upliftdb": ours, "peers": peer, "ratio": peer / ours, "largest gap": gap}],
    )


def peer_forests(x, y, w):
    """Each peer's fit, which returns its way to predict."""
    import ydf
    from causalml.inference.tree import UpliftRandomForestClassifier
    from econml.grf import CausalForest

    is_binary, frame = np.isin(y, [0, 1]).all(), pd.DataFrame(x).add_prefix("x")
    shape = {
        "n_estimators": 50,
        "max_depth": 6,
        "min_samples_leaf": 100,
        "max_features": x.shape[1],
        "n_jobs": -1,
    }

    def fit_ydf():
        task = ydf.Task.CATEGORICAL_UPLIFT if is_binary else ydf.Task.NUMERICAL_UPLIFT
        # ydf counts the root as a level.
        sizes = {
            "num_trees": 50,
            "max_depth": 7,
            "min_examples": 100,
            "num_candidate_attributes": -1,
        }
        learner = ydf.RandomForestLearner(
            "y", task=task, uplift_treatment="w", compute_oob_performances=False, **sizes
        )
        model = learner.train(frame.assign(y=y.astype(int if is_binary else float), w=w), verbose=0)
        return lambda: model.predict(frame)

    def fit_econml():
        model = CausalForest(inference=False, **shape).fit(x, w, y)
        return lambda: model.predict(x)

    def fit_causalml():
        model = UpliftRandomForestClassifier("0", **shape)
        model.fit(X=x, treatment=w.astype(str), y=y)
        return lambda: model.predict(x)

    return {"ydf": fit_ydf, "econml": fit_econml} | (
        {"causalml": fit_causalml} if is_binary else {}
    )


def own_forest(x, y, w):
    model = UpliftForest(n_estimators=50, max_depth=6, min_samples_leaf=100).fit(x, y, w)
    return lambda: model.predict(x)


def forest():
    x, y, w, _ = arrays("ads", 200_000)
    own_forest(x[:40_000], y[:40_000], w[:40_000])()
    wide = np.hstack([x[:30_000], np.random.default_rng(0).standard_normal((30_000, 88))])
    cases = {
        "ads, 200,000 x 12": (x, y, w),
        "ads, 30,000 x 100": (wide, y[:30_000], w[:30_000]),
        "numeric, 100,000 x 12": arrays("nie_wager_b", 100_000)[:3],
    }
    for position, (title, data) in enumerate(cases.items()):
        fits = {"upliftdb": partial(own_forest, *data)} | peer_forests(*data)
        rows = {}
        # causalml, the slowest on the first case, sits out the others.
        for name in (name for name in fits if position == 0 or name != "causalml"):
            seconds, predict = timed(fits[name])
            rows[name] = {"fit": seconds, "predict": timed(predict)[0]}
        table = pd.DataFrame(rows).T
        show(f"Forest: {title}", table.assign(fit_ratio=table.fit / table.fit["upliftdb"]))


def forest_growth():
    rows = {}
    for count in (40_000, 200_000, 2_000_000):
        x, y, w, _ = arrays("ads", count)
        seconds = timed(partial(own_forest, x, y, w))[0]
        tracemalloc.start()
        own_forest(x, y, w)
        rows[count] = {
            "seconds": seconds,
            "extra memory over X's": tracemalloc.get_traced_memory()[1] / x.nbytes,
        }
        tracemalloc.stop()
    show("Forest by rows", pd.DataFrame(rows).T[1:])


def matching():
    from causalml.match import NearestNeighborMatch

    def population(count):
        rng = np.random.default_rng(0)
        log_odds = rng.normal(-1, 1, count)
        return log_odds, rng.random(count) < expit(log_odds)

    match(*population(100))
    seconds = {
        count: timed(partial(match, *population(count)))[0] for count in (10**5, 10**6, 10**7)
    }
    log_odds, treated = population(10**5)
    frame = pd.DataFrame({"p": expit(log_odds), "w": 1 * treated})
    peer = timed(
        lambda: NearestNeighborMatch(caliper=0.2, random_state=0).match(frame, "w", ["p"])
    )[0]
    show(
        "Matching, seconds by rows",
        [seconds | {"causalml at 100,000": peer, "ratio": peer / seconds[10**5]}],
    )


if __name__ == "__main__":
    every = {each.__name__: each for each in (learners, metrics, forest, forest_growth, matching)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

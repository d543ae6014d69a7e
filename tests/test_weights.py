"""Sampling weights and strata, against statsmodels, hand arithmetic and repeated rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks import replay
from studies import plain_table
from upliftdb.learners import AutoLearner, TLearner, UpliftForest

SELECT = "+uplift__effects +uplift__metrics +uplift__segments +uplift__balance +uplift__simpson"
WEEKS = np.array([0.1, 0.3, 0.5, 0.8])


def extract(rows=3000):
    return plain_table(rows).assign(w=lambda t: np.where(t.y == 1, 1, 2 + t.unit_id % 3), week=0)


def ramp_up(rows=6000):
    """Later weeks had more treated, and more buyers. The effect is 0.1."""
    rng, table = np.random.default_rng(1), plain_table(rows)
    week = rng.integers(0, 4, rows)
    treated = rng.random(rows) < WEEKS[week]
    y = 1.0 * (rng.random(rows) < 0.05 + 0.2 * week + 0.1 * treated)
    return table.assign(week=week, arm=np.where(treated, "treated", "control"), y=y, w=1)


@pytest.fixture
def built(once):
    treatment = {"column": "arm", "control": "control", "strata": "week"}
    more = {"features": ["a", "kind"], "weight": "w", "treatment": treatment, "learners": ["t"]}
    # The repeated rows that weights are compared with are not independent.
    more["checks"] = {"allow": ["balance", "leakage", "repeated_rows"]}
    settings = replay.settings_for(extract(), **more)
    return replay.Replay(once("weighted", lambda folder: replay.build(settings, folder, SELECT)))


def effect(built, method, estimand="ate"):
    effects = built.table("uplift__effects").set_index(["method", "estimand"])
    return effects.loc[method, estimand]


def test_weighted_effects_agree_with_statsmodels(built):
    table = extract()
    treated = 1.0 * (table.arm == "treated")
    fit = sm.WLS(table.y, sm.add_constant(treated), table.w).fit(cov_type="HC2")
    for row in (effect(built, "naive"), effect(built, "ipw")):
        assert row.estimate == pytest.approx(fit.params.iloc[1], abs=1e-12)
        assert row.se == pytest.approx(fit.bse.iloc[1], rel=0.005)
    x = sm.add_constant(pd.get_dummies(table[["a", "kind"]], drop_first=True, dtype=float))
    control, mailed = (
        sm.WLS(table.y[treated == side], x[treated == side], table.w[treated == side]).fit()
        for side in (0, 1)
    )
    expected = np.average(mailed.predict(x) - control.predict(x), weights=table.w)
    assert effect(built, "regression").estimate == pytest.approx(expected, abs=1e-9)
    assert effect(built, "aipw").estimate == pytest.approx(expected, abs=0.005)


def test_whole_number_weights_give_the_estimates_of_repeated_rows(built):
    def estimates():
        segments = built.table("uplift__segments").query("feature == 'kind'").set_index("level")
        return [
            *(effect(built, m, e).estimate for m in ("ipw", "regression") for e in ("ate", "att")),
            *segments.uplift.sort_index(),
            *built.table("uplift__balance")
            .sort_values(["sample", "feature", "level"])
            .mean_treated,
        ]

    table = extract().assign(week=lambda t: (t.unit_id % 5 == 0) & (t.arm == "control") | (t.b > 0))
    built.put_source(table.astype({"week": int}))
    weighted, repeated = estimates(), table.loc[table.index.repeat(table.w)].astype({"week": int})
    built.put_source(repeated.assign(w=1, unit_id=range(len(repeated))))
    assert weighted == pytest.approx(estimates(), abs=1e-9)


def test_whole_number_weights_give_the_rankings_of_repeated_rows(plain):
    table = extract(700).assign(w=lambda t: 1 + t.unit_id % 4)
    rows = pd.DataFrame({"given_arm": 1 * (table.arm == "treated"), "y": table.y})
    rows["score_0"] = table.a.round(2)
    repeated = rows.loc[rows.index.repeat(table.w)].assign(weight=1.0, outcome_id=1)
    plain.put_rankings(pd.concat([rows.assign(weight=1.0 * table.w, outcome_id=0), repeated]))
    for name, columns in {
        "metrics": ["value"],
        "curves": ["uplift", "qini"],
        "deciles": ["n", "predicted_uplift", "actual_uplift"],
        "score_summary": ["mean", "sd", "p25", "median", "max"],
    }.items():
        found = plain.table(f"uplift__{name}")
        found = found[~found.metric.str.endswith("causalml")] if name == "metrics" else found
        weighted, copies = (rows[columns] for _, rows in found.groupby("outcome"))
        np.testing.assert_allclose(weighted, copies, atol=1e-9, err_msg=name)
    errors = plain.table("uplift__verdict").se
    assert errors[0] > 1.3 * errors[1]


def test_strata_give_the_stratified_difference_and_its_error(built):
    table = ramp_up()
    built.put_source(table)
    cells = table.groupby(["week", "arm"]).y.agg(["mean", "var", "size"]).unstack()
    gaps, sizes = cells["mean"].treated - cells["mean"].control, cells["size"]
    for estimand, size in {"ate": sizes.sum(axis=1), "att": sizes.treated}.items():
        share = size / size.sum()
        variance = share**2 @ (cells["var"] / sizes).sum(axis=1)
        found = effect(built, "ipw", estimand)
        assert found.estimate == pytest.approx(share @ gaps, abs=1e-12)
        assert found.se == pytest.approx(np.sqrt(variance), rel=0.01)
    assert effect(built, "naive").estimate > 0.3 and effect(built, "aipw").is_headline
    for method in ("regression", "aipw"):
        assert effect(built, method).estimate == pytest.approx(0.1, abs=0.03)
    assert built.table("uplift__curves").uplift.iloc[-1] == pytest.approx(0.1, abs=0.06)
    assert built.table("int_uplift__predictions").score_0.mean() == pytest.approx(0.1, abs=0.04)
    assert built.table("uplift__segments").uplift.mean() == pytest.approx(0.1, abs=0.04)


def test_matched_pairs_get_the_paired_error(built):
    rng, table = np.random.default_rng(0), ramp_up(400)
    pair, treated = table.unit_id // 2, table.unit_id % 2
    y = 5 * rng.normal(size=200)[pair] + treated + rng.normal(size=400)
    built.put_source(table.assign(week=pair, y=y, arm=np.where(treated, "treated", "control")))
    gaps, found = np.diff(y.to_numpy().reshape(-1, 2)).ravel(), effect(built, "ipw")
    assert found.estimate == pytest.approx(gaps.mean())
    assert found.se == pytest.approx(gaps.std(ddof=1) / np.sqrt(200), rel=0.01)


def test_a_stratum_without_an_arm_is_left_out_and_counted_and_bad_weights_stop(built):
    def failure(table):
        built.put_source(table)
        return built.table("uplift__checks").query("status == 'fail'").message.iloc[0]

    table = ramp_up(2000)
    built.put_source(table.assign(arm=table.arm.mask(table.week == 3, "treated")))
    counts = built.table("uplift__row_counts").groupby("reason").n.sum()
    assert counts["stratum lacks an arm"] == (table.week == 3).sum()
    assert "strata that lack an arm" in failure(table.assign(week=1 * (table.arm == "treated")))
    assert "Row 8 has an impossible weight" in failure(table.assign(w=1 - 2 * (table.unit_id == 7)))


@pytest.mark.parametrize("learner", [TLearner, AutoLearner, UpliftForest])
def test_the_learners_undo_a_sample_that_kept_every_buyer(learner):
    rng = np.random.default_rng(0)
    x, treated = rng.normal(size=(40_000, 2)), rng.integers(0, 2, 40_000)
    y = rng.random(len(x)) < 0.03 + 0.04 * treated
    kept = y | (rng.random(len(x)) < 0.1)
    fitted = learner().fit(x[kept], y[kept], treated[kept], sample_weight=10 - 9 * y[kept])
    assert fitted.predict(x).mean() == pytest.approx(0.04, abs=0.008)
    with pytest.raises(ValueError, match="sample_weight must not be negative"):
        learner().fit(x, y, treated, sample_weight=x[:, 0])

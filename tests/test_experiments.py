"""Reading an experiment out: relative lift, contrasts, take-up, caps and guardrails."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.sandbox.regression.gmm import IV2SLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

import upliftdb
from benchmarks import replay
from benchmarks.experiments import coupon_study, coupons, true_value
from deployed import assert_same_list
from test_exported_sql import run

ARMS = ["control", "a", "b", "c"]


def campaign(rows=8000, seed=0, takes_up=0.5):
    rng = np.random.default_rng(seed)
    arm, keen = rng.choice(ARMS, rows), rng.random(rows)
    opened = (keen < np.where(arm == "control", 0.1, takes_up)) * 1
    whales = np.where(np.arange(rows) < 8, 300 + np.arange(rows), 1)
    return pd.DataFrame(
        {
            "unit_id": range(rows),
            "arm": arm,
            "opened": np.where(opened, 1, np.nan),
            "bought": 1
            * (rng.random(rows) < 0.3 - 0.2 * keen + 0.1 * opened + 0.05 * (arm == "a")),
            "spend": whales * rng.uniform(5, 6, rows),
            "raw": whales * rng.uniform(5, 6, rows),
            "change": rng.normal(size=rows) + (arm != "control"),
        }
    )


@pytest.fixture
def built(once):
    settings = replay.settings_for(
        campaign(),
        features=[],
        outcomes=["bought", {"column": "spend", "cap": "99%"}, "change", "raw"],
        treatment={"column": "arm", "control": "control", "received": "opened"},
    )
    wanted = "+uplift__contrasts +uplift__caps +uplift__bias"
    return replay.Replay(once("experiment", lambda folder: replay.build(settings, folder, wanted)))


def test_relative_lift_agrees_with_statsmodels_and_is_null_near_zero(built):
    counts = campaign().groupby("arm").bought.agg(["sum", "size"])
    ends = confint_proportions_2indep(
        *counts.loc["a"], *counts.loc["control"], compare="ratio", method="log"
    )
    naive = built.table("uplift__naive").set_index(["outcome", "arm"])
    effects = built.table("uplift__effects").query("estimand == 'ate' and method == 'ipw'")
    for table in (naive, effects.set_index(["outcome", "arm"])):
        row = table.loc["bought", "a"]
        assert [row.relative_ci_lower, row.relative_ci_upper] == pytest.approx(
            np.array(ends) - 1, abs=0.005
        )
        assert row.relative_lift == pytest.approx(
            naive.uplift["bought", "a"] / naive.mean_control["bought", "a"]
        )
        assert table.loc["change"].filter(like="relative").isna().all(axis=None)


def test_contrasts_agree_with_statsmodels_and_holm(built):
    contrasts = (
        built.table("uplift__contrasts").set_index(["outcome", "arm", "versus"]).sort_index()
    )
    fit = smf.ols("bought ~ C(arm, Treatment('b'))", campaign()).fit(cov_type="HC2")
    row = contrasts.loc["bought", "a", "b"]
    assert [row.estimate, row.se] == pytest.approx([fit.params.iloc[1], fit.bse.iloc[1]], rel=1e-6)
    assert contrasts.ci_upper["bought", "b", "a"] == pytest.approx(-row.ci_lower)
    once = contrasts.query("arm < versus")
    assert len(once) == 12
    np.testing.assert_allclose(once.p_adjusted, multipletests(once.p_value, method="holm")[1])


def test_hillstroms_two_mails_differ_on_spend_though_their_intervals_overlap(hillstrom):
    row = hillstrom.query(
        "from uplift__contrasts where outcome = 'spend' and arm like 'Mens%'"
    ).iloc[0]
    assert [row.estimate, row.ci_lower, row.ci_upper] == pytest.approx(
        [0.345, 0.033, 0.658], abs=0.015
    )


def test_late_is_two_stage_least_squares_and_needs_take_up_to_differ(built):
    pair = campaign().query("arm in ('control', 'b')").fillna(0).assign(one=1)
    fit = IV2SLS(pair.bought, pair[["one", "opened"]], np.c_[pair.one, pair.arm == "b"]).fit()
    wanted = "estimand == 'late' and is_headline and outcome == 'bought' and arm == 'b'"
    row = built.table("uplift__effects").query(wanted).iloc[0]
    assert row.estimate == pytest.approx(fit.params.opened)
    assert [row.ci_lower, row.ci_upper] == pytest.approx(
        fit.conf_int().loc["opened"].tolist(), abs=0.003
    )
    assert (
        built.table("uplift__bias").naive.tolist() == built.table("uplift__naive").uplift.tolist()
    )

    built.put_source(campaign(takes_up=0.11))
    row = built.table("uplift__effects").query(wanted).iloc[0]
    assert np.isnan(row.estimate) and "not clearly more" in row.reason


def test_a_cap_is_a_percentile_of_the_pooled_arms_and_both_effects_are_shown(built):
    table = campaign()
    cap = table.spend.quantile(0.99)
    means = (
        table.assign(capped=table.spend.clip(upper=cap)).groupby("arm")[["capped", "spend"]].mean()
    )
    shown = built.table("uplift__caps").query("arm == 'a'")
    assert shown.cap.tolist() == pytest.approx([cap] * 2)
    assert shown.estimate.tolist() == pytest.approx(
        (means.loc["a"] - means.loc["control"]).tolist()
    )
    naive = built.table("uplift__naive").set_index(["outcome", "arm"]).uplift
    assert naive["spend", "a"] == pytest.approx(shown.estimate.iloc[0])
    [warning] = built.table("uplift__checks").query("check_name == 'dominant_row'").itertuples()
    assert warning.subject == "raw" and warning.message.startswith("8 rows")


def test_a_guardrail_mixes_the_coupons_in_every_list(published):
    table, new = coupons(40_000, 0), coupons(5000, 1)
    study = coupon_study(table) | {"test_split": 0.2}
    results = published("guardrail", lambda _: study)
    guardrails = results.table("guardrails").set_index("policy")
    assert guardrails.status[["targeted", "all:small", "all:large"]].tolist() == [
        "within",
        "within",
        "exceeded",
    ]
    assert guardrails.is_recommended["targeted"]

    scored = upliftdb.score(study, new, out=results.folder, salt="a")
    limited = upliftdb.score(study, new, out=results.folder, budget=500)
    audience = results.table("audience").astype({"unit_id": int}).sort_values("unit_id")
    for rows, arms in ((table, audience.best_arm), (new, scored.best_arm), (new, limited.best_arm)):
        assert true_value(rows, arms)[1] <= 0.004
    assert 0.1 < np.mean(scored.best_arm == "large") < 0.33
    assert_same_list(
        run(upliftdb.sql(study, "duckdb", "customers", results.folder, salt="a"), new), scored
    )
    assert "unsubscribed" in set(results.query("from uplift__side_effects where is_clear").outcome)

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklift.metrics import qini_auc_score, uplift_auc_score

from studies import plain_table

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


def ranking(rows=600, seed=0, effect=0.2, decimals=9):
    rng = np.random.default_rng(seed)
    score, treated = rng.normal(0.1, 0.1, rows).round(decimals), rng.random(rows) < 0.7
    y = 1.0 * (rng.random(rows) < 0.4 + treated * effect * (score > 0.1))
    return pd.DataFrame({"given_arm": 1 * treated, "y": y, "score_0": score})


def evaluate(plain, *rankings):
    """Each ranking's metrics, by name."""
    plain.put_rankings(pd.concat(rows.assign(outcome_id=at) for at, rows in enumerate(rankings)))
    metrics = plain.table("uplift__metrics").query("learner == 'auto'")
    return [rows.set_index("metric") for _, rows in metrics.groupby("outcome")]


def dr_score(rows):
    e = rows.given_arm.mean()
    return rows.y * np.where(rows.given_arm, 1 / e, -1 / (1 - e))


def test_the_twelve_row_fixture(plain):
    rows = pd.DataFrame(
        {
            "score_0": np.arange(12.0, 0, -1),
            "given_arm": [1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 0],
            "y": [1.0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 0, 1],
        }
    )
    expected = {
        "qini": 0.195238095238095,
        "autoc": 0.543641517212946,
        "auuc": 0.280952380952381,
        "qini_sklift": 0.505,
        "auuc_sklift": 0.577899877899878,
        "qini_causalml": 0.939102564102564,
        "auuc_causalml": 1.324074074074075,
    }
    (found,) = evaluate(plain, rows)
    assert found.value[list(expected)].to_dict() == pytest.approx(expected, abs=1e-12)
    assert plain.table("uplift__deciles").actual_uplift.isna().sum() >= 8


def test_against_numpy_and_scikit_uplift_with_and_without_ties(plain):
    rankings = [ranking(), ranking(1003, 1, decimals=2), ranking(500, 2, decimals=1)]
    rankings.append(ranking(400, 3).assign(y=lambda rows: 1.0 * (rows.index % 9 > 0)))
    for rows, found in zip(rankings, evaluate(plain, *rankings), strict=True):
        g, n, score = dr_score(rows), len(rows), rows.score_0
        tied_g = g.groupby(score).transform("mean").to_numpy()[np.argsort(-score)]
        top = np.clip(0.3 * n - np.arange(n), 0, 1)
        decile = np.ceil(10 * stats.rankdata(-score) / n)
        means = rows.groupby([decile, "given_arm"]).y.mean().unstack()
        actual, predicted = means[1] - means[0], score.groupby(decile).mean()
        known = actual.notna()
        expected = {
            "qini": np.sum(g * ((n + 1) / 2 - stats.rankdata(-score))) / n**2,
            "autoc": np.mean(np.cumsum(tied_g) / np.arange(1, n + 1)) - g.mean(),
            "uplift_at_30": top @ tied_g / top.sum(),
            "dr_loss": np.mean((g - score) ** 2) - g.var(ddof=0),
            "calibration_slope": np.polyfit(score, g, 1)[0],
            "monotonicity": stats.spearmanr(predicted[known], actual[known].round(12)).statistic,
            "calibration_error": np.average(
                abs(actual - predicted)[known], weights=g.groupby(decile).size()[known]
            ),
            "discrimination": predicted.iloc[0] - predicted.iloc[-1],
            "qini_sklift": qini_auc_score(rows.y, score, rows.given_arm),
            "auuc_sklift": uplift_auc_score(rows.y, score, rows.given_arm),
        }
        assert found.value[list(expected)].to_dict() == pytest.approx(expected, abs=1e-9)


def test_summaries_deciles_and_agreement_match_pandas(plain):
    rows = ranking(1234, decimals=3).assign(
        score_1=lambda r: (r.score_0 + r.index % 7 / 20).round(2)
    )
    evaluate(plain, rows.assign(unit_id=rows.index.astype(str)))
    summary = plain.table("uplift__score_summary").iloc[0]
    quantiles = rows.score_0.quantile([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
    found = summary[["min", "p05", "p25", "median", "p75", "p95", "max", "sd", "share_negative"]]
    assert found.tolist() == pytest.approx(
        [*quantiles, rows.score_0.std(), (rows.score_0 < 0).mean()]
    )
    agreement = plain.table("uplift__learner_agreement").iloc[0]
    expected = [rows.score_0.corr(rows.score_1, method) for method in ("pearson", "spearman")]
    assert [agreement.pearson, agreement.spearman] == pytest.approx(expected)
    scores = plain.table("uplift__scores").query("learner == 'auto'")
    assert (scores.decile == np.ceil(10 * stats.rankdata(-scores.uplift) / len(rows))).all()


def test_a_constant_score_has_qini_0_in_any_order(plain):
    rows = ranking().assign(score_0=lambda r: np.where(r.index % 2, 0.3, 0.1 + 0.2))
    found = evaluate(plain, rows, rows[::-1], rows.sort_values(["y", "given_arm"]))
    for other in found:
        assert other.value["qini"] == other.value["autoc"] == 0
        np.testing.assert_allclose(other.value, found[0].value, atol=1e-12)
    verdicts = plain.table("uplift__verdict")
    assert (
        set(verdicts.verdict) == {"no_evidence"} and (verdicts.smallest_detectable_qini > 0).all()
    )


def test_a_top_share_that_lacks_an_arm_is_null_and_the_rest_stands(plain):
    rows = ranking()
    rows.loc[rows.score_0.rank(pct=True) > 0.88, "given_arm"] = 1
    (found,) = evaluate(plain, rows)
    assert found.value.isna()[["uplift_at_10", "discrimination_actual"]].all()
    assert found.value[["uplift_at_20", "qini", "monotonicity", "calibration_error"]].notna().all()


def test_the_curve_keeps_its_sign_scale_and_end(plain):
    rows = ranking(effect=-0.3)
    doubled = pd.concat([rows, rows[rows.given_arm == 0]])
    nothing = pd.concat([rows.assign(given_arm=0), rows.assign(given_arm=1)])
    found = evaluate(plain, rows, doubled, rows.assign(y=100 * rows.y), nothing)
    effect = np.diff(rows.groupby("given_arm").y.mean())[0]
    ends = plain.table("uplift__curves").query("share == 1").gain
    assert effect < 0 and ends.tolist() == pytest.approx([effect, effect, 100 * effect, 0])
    assert found[2].loc["qini", ["value", "se"]].tolist() == pytest.approx(
        list(100 * found[0].loc["qini", ["value", "se"]])
    )
    assert found[3].value["qini"] == pytest.approx(0) and np.isnan(found[3].value["qini_causalml"])


@pytest.mark.parametrize("size", [1, 10])
def test_noise_raises_about_5_percent_false_alarms_with_and_without_clusters(plain, size):
    rng, studies, n = np.random.default_rng(size), 400, 600
    groups = np.arange(studies * n) // size
    treated = rng.integers(0, 2, groups[-1] + 1)[groups]
    y = 0.3 * treated + rng.normal(size=groups[-1] + 1)[groups] + rng.normal(size=len(groups))
    rows = pd.DataFrame({"outcome_id": np.arange(len(y)) // n, "given_arm": treated, "y": y})
    rows["score_0"] = rng.normal(size=groups[-1] + 1)[groups]
    plain.put_rankings(rows.assign(cluster_id=groups) if size > 1 else rows)
    qini = plain.table("int_uplift__dr_metrics").query("metric == 'qini'")
    assert 0.02 <= np.mean(qini.value > stats.t.ppf(0.95, qini.df) * qini.se) <= 0.08


def test_the_naive_error_is_cluster_robust(plain):
    table = plain_table()
    table["cluster"] = (table.unit_id // 10).astype(str)
    table["y"] += table.unit_id // 10 % 5 * (table.arm == "treated")
    plain.put_source(table)
    design = sm.add_constant(1.0 * (table.arm == "treated"))
    fit = sm.OLS(table.y, design).fit(cov_type="cluster", cov_kwds={"groups": table.unit_id // 10})
    assert plain.table("uplift__naive").se[0] == pytest.approx(fit.bse.iloc[1], rel=0.005)
    assert plain.table("uplift__units").groupby("cluster").split.nunique().max() == 1

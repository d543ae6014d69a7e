"""Intervals and tests on the data that breaks textbook ones."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from studies import plain_table

pytestmark = pytest.mark.fast


def naive_of_many(plain, rows):
    """uplift__naive, with each `outcome_id` of `rows` as a study of its own."""
    plain.put_rankings(rows)
    plain.database.execute("drop view int_uplift__outcome_rows")
    plain.put("int_uplift__outcome_rows", "from int_uplift__predictions")
    plain.stale -= {"int_uplift__comparisons", "int_uplift__outcome_totals"}
    return plain.table("uplift__naive")


def test_students_t_is_right_from_one_degree_of_freedom(plain):
    rng = np.random.default_rng(0)
    samples = [(rng.normal(1, 50, n), rng.normal(0, 0.01, n)) for n in (2, 3, 4, 6, 30)]
    rows = pd.concat(
        pd.DataFrame({"outcome_id": at, "given_arm": arm, "y": y})
        for at, pair in enumerate(samples)
        for arm, y in zip((1, 0), pair, strict=True)
    )
    for found, pair in zip(naive_of_many(plain, rows).itertuples(), samples, strict=True):
        welch = stats.ttest_ind(*pair, equal_var=False)
        assert [found.ci_lower, found.ci_upper] == pytest.approx(welch.confidence_interval(), 1e-4)
        assert found.p_value == pytest.approx(welch.pvalue, rel=0.01)


@pytest.mark.parametrize(
    ("treated_share", "amount"),
    [
        (0.95, lambda rng, n: (rng.random(n) < 0.1) * rng.lognormal(3, 1.2, n)),
        (0.04, lambda rng, n: -rng.negative_binomial(0.05, 0.02, n)),
    ],
)
def test_a_skewed_outcome_and_a_small_arm_err_evenly(plain, treated_share, amount):
    rng, n = np.random.default_rng(1), 400 * 2500
    rows = {"outcome_id": np.arange(n) // 2500, "given_arm": 1 * (rng.random(n) < treated_share)}
    found = naive_of_many(plain, pd.DataFrame(rows | {"y": 1.0 * amount(rng, n)}))
    raised, lowered = (found.ci_lower > 0).mean(), (found.ci_upper < 0).mean()
    assert max(raised, lowered) <= 0.05 and 0.02 <= raised + lowered <= 0.07
    assert ((found.p_value < 0.05) == (found.ci_lower * found.ci_upper > 0)).all()


def test_uneven_clusters_get_the_jackknife_and_few_degrees_of_freedom(plain):
    rng, table = np.random.default_rng(2), plain_table()
    store = rng.choice(30, len(table), p=rng.dirichlet(np.ones(30)) * 0.9 + 0.1 / 30)
    treated = store % 2
    y = rng.normal(size=30)[store] + rng.normal(size=len(table))
    arm = np.where(treated, "treated", "control")
    plain.put_source(table.assign(cluster=store.astype(str), arm=arm, y=y))
    found = plain.table("uplift__effects").query("is_headline").iloc[0]
    design = sm.add_constant(treated)
    full = sm.OLS(y, design).fit().params[1]
    without = [sm.OLS(y[store != s], design[store != s]).fit().params[1] for s in range(30)]
    assert found.method == "naive" and found.estimate == pytest.approx(full)
    assert found.se == pytest.approx(np.sqrt(14 / 15 * np.sum((without - full) ** 2)), rel=1e-3)
    assert (found.ci_upper - found.ci_lower) / 2 / found.se > stats.t.ppf(0.975, 22)
    ipw = plain.table("uplift__effects").query("method == 'ipw'").iloc[0]
    assert ipw.se == pytest.approx(found.se, rel=0.02)


def test_verdicts_follow_holms_rule(plain):
    rng, n = np.random.default_rng(3), 12 * 800
    rows = pd.DataFrame({"outcome_id": np.arange(n) // 800, "score_0": rng.normal(size=n)})
    rows["given_arm"] = rng.integers(0, 2, n)
    rows["y"] = rng.normal(size=n) + rows.outcome_id / 40 * rows.score_0 * rows.given_arm
    plain.put_rankings(rows)
    found = plain.table("uplift__verdict")
    helps, adjusted, *_ = sm.stats.multipletests(found.p_value, method="holm")
    assert found.p_adjusted.tolist() == pytest.approx(adjusted)
    assert list(found.verdict == "targeting_helps") == list(helps)
    assert 0 < helps.sum() < (found.p_value < 0.05).sum()

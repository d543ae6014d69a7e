"""Sizing an experiment, and assigning it."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestIndPower

import upliftdb
from upliftdb import StudyError, cli
from upliftdb.study.file import read_study


@pytest.mark.parametrize(("arms", "control_share"), [(1, 0.5), (1, 0.1), (3, 0.4)])
def test_rows_agree_with_statsmodels_and_give_the_lift_back(arms, control_share):
    design = {"baseline": 50, "sd": 20, "arms": arms, "control_share": control_share}
    plan = upliftdb.plan(lift="4%", **design).iloc[0]
    ratio = (1 - control_share) / arms / control_share
    expected = TTestIndPower().solve_power(0.1, alpha=0.05 / arms, power=0.8, ratio=ratio)
    assert plan.control_rows == pytest.approx(expected, rel=0.005)
    assert upliftdb.plan(rows=plan.rows, **design).lift[0] == pytest.approx(2, rel=1e-3)


def test_a_rate_and_clusters(capsys):
    assert cli.main(["plan", "--baseline", "5%", "--lift", "20%"]) == 0
    assert "16,312 rows" in capsys.readouterr().out
    clustered = upliftdb.plan(baseline=0.05, lift=0.01, cluster_size=11, icc=0.1).rows[0]
    assert clustered == pytest.approx(2 * 16_312, rel=0.002)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"lift": 0.1}, "--baseline"),
        ({"baseline": 5, "lift": "10%"}, "Write 5% as 0.05"),
        ({"baseline": 0.1, "lift": 0.01, "cluster_size": 5}, "--icc"),
        ({"baseline": 0.1, "lift": "ten"}, "should be a number"),
    ],
)
def test_a_plan_that_makes_no_sense_is_refused(given, message):
    with pytest.raises(StudyError, match=message):
        upliftdb.plan(**given)


def test_a_past_study_gives_its_adjusted_variance_and_the_verdicts_need(churn):
    effects = churn.query(
        "from uplift__effects where is_headline and estimand = 'ate' and outcome = '状態'"
    )
    plan = upliftdb.plan(
        churn.folder / "study.yml", churn.folder, rows=8900, arms=2, control_share=0.4
    ).iloc[0]
    assert plan.lift == pytest.approx(-3.08 * effects.se.mean(), rel=0.05)
    assert plan.clusters == pytest.approx(4450, rel=0.02)
    assert plan.rows_needed_for_targeting == churn.table("verdict").rows_needed[:2].min()


def customers(rows=900):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "customer_id": [f"{n:05d}" for n in range(rows)],
            "household": np.arange(rows) // 3,
            "region": rng.choice(["north", "south", "it's east"], rows // 3).repeat(3),
            "balance": rng.normal(size=rows).round(5),
        }
    )


def test_an_assignment_is_stratified_repeatable_and_free_of_row_order():
    options = {"arms": {"none": 0.2, "a": 0.4, "b": 0.4}, "strata": ["region", "balance"]}
    rows = upliftdb.assign(customers(), salt="May", **options)
    assert rows.assignment_probability.tolist() == pytest.approx(
        rows.arm.map(options["arms"]).tolist()
    )
    fifths = pd.qcut(rows.balance, 5, labels=False)
    counts = rows.groupby(["region", fifths]).arm.value_counts().unstack()
    assert (counts.none - 0.2 * counts.sum(axis=1)).abs().max() < 1.5
    assert (
        upliftdb.assign(customers()[::-1], salt="May", **options).arm.sort_index().equals(rows.arm)
    )
    assert (upliftdb.assign(customers(), **options).arm != rows.arm).mean() > 0.5


def test_strata_of_one_unit_are_still_random_in_the_planned_shares():
    table = customers(3000).assign(own=lambda rows: "s" + rows.customer_id)
    rows = upliftdb.assign(table, arms={"none": 0.1, "a": 0.9}, strata="own", salt="a")
    assert (rows.arm == "none").mean() == pytest.approx(0.1, abs=0.02)


def test_clusters_stay_whole_and_the_study_is_ready(tmp_path):
    customers().to_csv(tmp_path / "customers.csv", index=False)
    words = ["assign", str(tmp_path / "customers.csv"), "--to", str(tmp_path / "may.csv")]
    words += [
        "--cluster",
        "Household",
        "--strata",
        "region",
        "--arms",
        "no, 10% off",
        "--outcomes",
        "bought",
    ]
    assert cli.main(words) == cli.main(words) == 0
    rows = pd.read_csv(tmp_path / "may.csv", dtype=str)
    assert rows.groupby("household").arm.nunique().max() == 1 and rows.customer_id[7] == "00007"
    assert len(list(tmp_path.glob("may.*.csv"))) == 1
    study = read_study(tmp_path / "may.yml")
    assert (study.cluster, study.features, study.treatment.strata) == (
        "household",
        ["region", "balance"],
        ["region"],
    )
    assert study.treatment.shares == {"no": 0.5, "10% off": 0.5}


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"customer_id": "1"}, {"unit_id": "customer_id"}, "'1' is repeated"),
        ({"arm": "x"}, {}, "already has a column 'arm'"),
        ({}, {"cluster": "household", "strata": "balance"}, "lies in several strata"),
        ({}, {"arms": {"a": 0.2, "b": 0.2}}, "must make 1"),
        ({}, {"strata": "regoin"}, "Did you mean 'region'"),
    ],
)
def test_an_assignment_that_would_be_wrong_is_refused(change, options, message):
    with pytest.raises(StudyError, match=message):
        upliftdb.assign(customers().assign(**change), **options)

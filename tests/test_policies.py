import csv
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import upliftdb
from studies import CHURN_ARMS, ROOT, plain_table

COUPON, CALL = list(CHURN_ARMS)[1:]


def test_each_offer_goes_where_it_helps_and_beats_every_single_offer(churn):
    policies = churn.table("policies").set_index("policy")
    assert set(policies.index) == {
        "targeted",
        "treat_none",
        "random",
        f"all:{COUPON}",
        f"all:{CALL}",
        "baseline:risk",
    }
    assert policies.index[policies.is_recommended].tolist() == ["targeted"]
    assert (policies.targeted_lead.drop("targeted") > 0).all()
    assert (policies.lead_ci_lower[["random", "baseline:risk"]] > 0).all()
    targeted = policies.loc["targeted"]
    assert targeted.incremental_outcome < 0
    assert targeted.profit == pytest.approx(-50 * targeted.incremental_outcome - targeted.cost)
    assert policies.share_treated[["random", "baseline:risk"]].tolist() == pytest.approx(
        [targeted.share_treated] * 2
    )

    units = churn.table("units").merge(churn.table("audience"), on="unit_id")
    on_app, is_older = units["経路"] == "アプリ", units["年齢"] > 50
    assert (units.best_arm[on_app] == COUPON).mean() > 0.95
    assert is_older[units.best_arm == CALL].mean() > 0.9
    truth = 0.3 * ((units.best_arm == COUPON) * on_app + (units.best_arm == CALL) * is_older).sum()
    # The policy is valued before exploration takes its share of the budget.
    truth *= targeted.cost / units.expected_cost.sum()
    assert targeted.incremental_ci_lower < -truth < targeted.incremental_ci_upper


def test_the_budget_holds_and_the_curve_meets_the_policy(churn):
    policies = churn.table("policies").set_index("policy")
    assert 8900 < policies.cost["targeted"] <= policies.cost.max() <= 9000
    assert churn.table("audience").send_arm.map(CHURN_ARMS).sum() <= 9000
    curve = churn.table("profit_curve")
    assert len(curve) == 101 and curve.profit[0] == 0 and curve.cost.is_monotonic_increasing
    assert np.interp(9000, curve.cost, curve.profit) == pytest.approx(
        policies.profit["targeted"], rel=0.2
    )


def test_a_goal_of_decrease_ranks_the_most_negative_first(churn):
    mine = f"outcome == '状態' and arm == '{COUPON}'"
    deciles = churn.table("deciles").query(f"{mine} and learner == 'auto'")
    assert (
        deciles.predicted_uplift.is_monotonic_increasing and deciles.actual_uplift.iloc[0] < -0.15
    )
    assert churn.table("verdict").query(mine).verdict.item() == "targeting_helps"
    assert (
        churn.table("baseline_comparison").query(f"{mine} and baseline == 'risk'").ci_lower.item()
        > 0
    )
    assert (
        churn.table("segments").query(f"{mine} and level == 'アプリ'").direction.item()
        == "positive"
    )
    quadrants = churn.table("quadrants").query(mine).set_index("quadrant")
    assert quadrants.share.sum() == pytest.approx(1) and quadrants.ci_upper["persuadable"] < -0.15
    effects = (
        churn.table("policy_effects")
        .query("policy == 'targeted'")
        .set_index(["outcome", "unit_group"])
    )
    assert effects.uplift["状態", "selected"] < effects.uplift["状態", "rest"]
    assert effects.ci_lower["購入金額", "selected"] > 0


def test_logged_probabilities_are_those_of_the_draw_and_clusters_stay_whole(churn):
    audience = churn.table("audience")
    chosen = audience[audience.best_arm != "なし"]
    assert sorted(audience.assignment_probability.round(3).unique()) == [0.02, 0.208, 0.772, 0.96]
    assert (chosen.send_arm == "なし").mean() == pytest.approx(0.208, abs=0.025)
    assert (audience.groupby("cluster")[["best_arm", "send_arm"]].nunique() == 1).all(axis=None)


def test_the_send_list_is_safe_in_a_spreadsheet(churn):
    text = (churn.folder / "audience.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeffstudy,")
    ids = [row["unit_id"] for row in csv.DictReader(text.splitlines())]
    assert len(ids) == len(churn.table("units"))
    assert {"'=1+1", "007", "#1", "12345678901234567890"} <= set(ids)


def test_a_blanket_policy_is_recommended_where_everyone_gains_alike(plain):
    table = plain_table(3000)
    plain.put_source(table.assign(y=table.b + (table.arm == "treated") + np.sin(table.unit_id)))
    policies = plain.table("uplift__policies").set_index("policy")
    assert policies.index[policies.is_recommended].tolist() == ["all:treated"]
    assert policies.profit_all_rows["all:treated"] == pytest.approx(3000, rel=0.06)


def test_the_loop_closes(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/close_the_loop.py", tmp_path], check=True)
    results, sent = upliftdb.Results(tmp_path), pd.read_csv(tmp_path / "sent.csv")
    counts = results.table("row_counts").groupby("reason").n.sum()
    assert counts["assigned with probability 1"] == (sent.best_arm == "none").sum() > 10_000
    assert counts["used"] == 10_000 + (sent.best_arm == "coupon").sum()
    lapsed = results.query(
        "select n_trained from main__work.band_counts where feature_id = 0 order by band"
    )
    assert lapsed.n_trained[1] / lapsed.n_trained.sum() == pytest.approx(0.4, abs=0.02)
    realised = results.table("monitoring").iloc[0]
    assert realised.ci_lower < 0.15 < realised.ci_upper

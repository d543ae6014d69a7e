"""Sequential validation, the refit, and what is recommended from them."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import replay
from studies import plain_table
from test_lists import Replayed
from upliftdb.learners import AutoLearner
from upliftdb.report.advice import advice


def recommended(built):
    built.table("uplift__audience")
    return built.table("uplift__policies").query("is_recommended").iloc[0]


def test_a_step_is_scored_by_the_steps_before_it_and_the_list_by_every_row(plain):
    def predictions():
        return plain.table("int_uplift__predictions").sort_values("row_id", ignore_index=True)

    table, before = plain_table(), predictions()
    assert before.step.value_counts(normalize=True).sort_index().tolist() == pytest.approx(
        [0.2, 0.2, 0.3, 0.3], abs=0.002
    )
    plain.put_source(table.assign(y=table.y.where(before.step != 2, 1 - table.y)))
    after = predictions()
    changed = (after.score_1 != before.score_1).groupby(before.step).mean()
    assert changed[[1, 2, 3]].tolist() == [0, 0, 1]
    assert (after.list_score != before.list_score).all()


def test_a_small_study_skips_the_steps_that_have_too_little_to_learn_from(plain):
    plain.put_source(plain_table(400))
    assert plain.table("uplift__units").split.value_counts().to_dict() == {
        "train": 280,
        "test": 120,
    }
    assert plain.table("uplift__verdict").qini.notna().all()


def test_the_model_is_followed_without_a_gate_and_the_doubt_is_said(plain):
    table = plain_table(600)
    table["y"] = table.b + 0.25 * table.a * (table.arm == "treated") + np.sin(table.unit_id) * 2
    plain.put_source(table)
    policy = recommended(plain)
    assert policy.policy == "targeted" and policy.expected_profit > 0 > policy.ci_lower
    assert policy.certainty == "undecided" and policy.rows_needed > 1200
    words = " ".join(advice(Replayed(plain)))
    assert (
        words.startswith("Undecided. The likelier choice: give treated to the")
        and "A study of about" in words
    )


def test_clear_harm_means_nobody_is_treated(plain):
    table = plain_table(600)
    plain.put_source(table.assign(y=table.b - (table.arm == "treated") + np.sin(table.unit_id)))
    policy = recommended(plain)
    assert (policy.policy, policy.certainty) == ("treat_none", "clear")


def test_the_best_of_many_like_arms_is_expected_to_earn_less_than_it_did(tmp_path):
    rng = np.random.default_rng(3)
    arm = rng.choice(["control", *"abcdefgh"], 4500)
    table = pd.DataFrame({"unit_id": range(4500), "arm": arm, "y": rng.normal(size=4500)})
    table["y"] += 1.05 * (arm != "control")
    settings = replay.settings_for(table, economics={"contact_cost": 1})
    policies = replay.build(settings, tmp_path, "+uplift__policies").table("uplift__policies")
    blankets, best = policies.dropna(subset="profit_all_rows"), policies.query("is_recommended")
    assert best.profit_all_rows.item() == blankets.profit_all_rows.max()
    assert blankets.expected_profit.std() < 0.7 * blankets.profit_all_rows.std()
    assert 0 < best.expected_profit.item() < best.profit_all_rows.item()
    assert best.all_rows_ci_lower.item() < 0.05 * 4500 < best.all_rows_ci_upper.item()


def test_a_sample_keeps_the_rare_events_and_weights_the_rest(tmp_path):
    table = plain_table(20_000).assign(y=lambda t: 1.0 * (t.unit_id % 50 == 0))
    settings = replay.settings_for(table, sample_rows=2000)
    sample = replay.build(settings, tmp_path, "+int_uplift__sample").table("int_uplift__sample")
    assert sample.y0.sum() == 400 and len(sample) == pytest.approx(2000, rel=0.08)
    assert np.average(sample.y0, weights=sample.sample_weight) == pytest.approx(0.02, rel=0.08)


def test_a_few_huge_spenders_do_not_hide_who_responds():
    rng, n = np.random.default_rng(0), 12_000
    x, treated = rng.random((n, 3)), rng.random(n) < 0.5
    basket = rng.lognormal(3, 0.6, n) * np.where(rng.random(n) < 0.004, 100, 1)
    y = (rng.random(n) < 0.2 + 0.1 * treated * (x[:, 0] > 0.5)) * basket
    uplift = AutoLearner(randomized=True).fit(x, y, treated).predict(x)
    assert np.mean((uplift > 0.05 * basket.mean()) == (x[:, 0] > 0.5)) > 0.9


def test_a_niche_of_two_conditions_is_found_in_a_small_sample():
    rng, n = np.random.default_rng(0), 2500
    x, treated = rng.random((n, 8)), rng.random(n) < 0.5
    inside = (x[:, 2] > 0.7) & (x[:, 5] < 0.35)
    y = rng.random(n) < 0.2 + 0.4 * inside * treated
    uplift = AutoLearner(randomized=True).fit(x, y, treated).predict(x)
    assert np.corrcoef(uplift, inside)[0, 1] > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_a_few_large_accounts_do_not_move_everyone_elses_scores(seed):
    rng, n = np.random.default_rng(seed), 2000
    x, treated = np.column_stack([rng.random(n) < 0.012, rng.random(n)]), rng.random(n) < 0.5
    y = np.where(x[:, 0], 1000 - 400 * treated, 20 + 2 * treated) * rng.lognormal(0, 0.1, n)
    uplift = AutoLearner(randomized=True).fit(x, y, treated).predict(x)
    assert uplift[x[:, 0] == 0].mean() == pytest.approx(2, abs=1.2)
    assert np.abs(uplift).max() < y.max()

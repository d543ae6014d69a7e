"""Features that came after treatment, and arms that are unlike in their features."""

import numpy as np
import pytest
from scipy.special import expit

from benchmarks import replay
from studies import plain_table


def stops(built, table):
    built.put_source(table)
    found = built.table("uplift__checks").query("status == 'fail'")
    return dict(zip(found.check_name, found.message, strict=True))


def experiment(rows, treated=0.5):
    table = plain_table(rows, treated=treated)
    return table, (table.arm == "treated").to_numpy(), np.random.default_rng(7)


def assigned(table, is_treated):
    return table.assign(arm=np.where(is_treated, "treated", "control"))


@pytest.fixture
def observational(once):
    settings = replay.settings_for(plain_table(), design="observational")
    return replay.Replay(once("unlike", lambda at: replay.build(settings, at, "+uplift__checks")))


def test_a_cart_that_the_offer_fills_is_stopped_though_the_difference_is_small(plain):
    table, treated, rng = experiment(20_000)
    cart = rng.random(len(table)) < 0.10 + 0.025 * treated
    table = table.assign(b=1.0 * cart, y=1.0 * (cart & (rng.random(len(table)) < 0.6)))
    message = stops(plain, table)["balance"]
    assert plain.table("uplift__balance").smd.abs().max() < 0.1
    assert "Feature 'b' differs" in message
    assert message.index("remove it") < message.index("treatment.strata") < message.index("design:")


def test_recency_on_the_day_of_the_extract_is_stopped(plain):
    table, treated, rng = experiment(15_000)
    bought = rng.random(len(table)) < 0.12 + 0.05 * treated
    days = np.where(bought, rng.uniform(31, 45, len(table)), rng.uniform(46, 225, len(table)))
    days = np.where(rng.random(len(table)) < 0.2, rng.uniform(0, 30, len(table)), days)
    assert "'b'" in stops(plain, table.assign(b=days, y=1.0 * bought))["balance"]


def test_a_shift_that_only_the_adjusted_effect_shows_is_stopped(plain):
    table, treated, rng = experiment(3000)
    # Each feature is mostly a shared size, which hides the 0.5 that the offer adds to their gap.
    size = 20 * table.a
    table = table.assign(a=size, b=size + table.b + 0.5 * treated)
    table["y"] = table.b - table.a + rng.normal(size=len(table))
    message = stops(plain, table)["balance"]
    assert "Adjusting for 'b' would move the effect of 'treated' on 'y'" in message
    assert plain.query("from int_uplift__screen_tests where outcome_id = 0").gap.item() == (
        pytest.approx(0.5, abs=0.1)
    )


def test_a_feature_with_the_same_mean_and_another_spread_is_stopped(plain):
    table, treated, _ = experiment(3000)
    message = stops(plain, table.assign(b=table.b * (1 + 0.6 * treated)))["balance"]
    assert "The values of 'b' tell 'treated' from the control" in message


def test_pooled_campaigns_are_told_to_use_strata_first(plain):
    table, _, rng = experiment(2000)
    share = table.kind.map({"a": 0.2, "b": 0.5, "c": 0.5, "d": 0.8})
    message = stops(plain, assigned(table, rng.random(len(table)) < share))["balance"]
    assert "'kind' looks like a stratum" in message
    assert message.index("treatment.strata") < message.index("remove it") < message.index("design:")


@pytest.mark.parametrize(
    "leak",
    [
        lambda t: t.assign(a=500 * t.a, b=t.b - 500 * t.a, y=t.b),
        lambda t: t.assign(a=np.exp(t.a), b=np.exp(t.b), y=np.exp(t.a + t.b)),
    ],
    ids=["last and change", "orders and basket"],
)
def test_two_features_that_give_the_outcome_away_together_are_named(plain, observational, leak):
    for built in (plain, observational):
        [(check, message)] = stops(built, leak(plain_table())).items()
        assert check == "leakage" and "'a'" in message and "'b'" in message
        assert "'kind'" not in message


@pytest.mark.parametrize("rows", [100, 3000])
def test_a_strong_earlier_measure_of_the_outcome_is_no_leak(plain, rows):
    table, _, rng = experiment(rows)
    assert stops(plain, table.assign(y=table.a + 0.176 * rng.normal(size=rows))) == {}


def test_a_feature_of_a_few_stores_does_not_give_their_arms_away(plain):
    table = plain_table()
    store = table.unit_id % 4
    table = table.assign(cluster=store.astype(str), kind=store.map(dict(enumerate("abcd"))))
    assert stops(plain, assigned(table, store % 2 == 0)) == {}


@pytest.mark.parametrize(
    ("rule", "names"), [(lambda t: t.b > 0, "'b'."), (lambda t: t.kind == "a", "'kind'.")]
)
def test_an_overlap_stop_names_what_decided_the_treatment(observational, rule, names):
    table = plain_table()
    [(check, message)] = stops(observational, assigned(table, rule(table))).items()
    assert check == "overlap" and f"follows mostly from {names}" in message


def test_imbalance_left_by_weighting_warns_and_stops_only_if_it_moves_the_effect(observational):
    table, _, rng = experiment(2000)
    assert stops(observational, assigned(table, rng.random(2000) < expit(table.a))) == {}
    found = observational.table("uplift__checks").set_index("check_name")
    assert found.status["confounding"] == "pass"

    # No line in b gives these odds, so the logistic weights leave b unbalanced.
    chance = np.select([table.b < -0.3, table.b < 1], [0.05, 0.9], 0.3)
    assert stops(observational, assigned(table, rng.random(2000) < chance)) == {}
    found = observational.table("uplift__checks").set_index("check_name")
    assert found.status["confounding"] == "warn" and "'b'" in found.message["confounding"]

    # Propensities that know nothing leave the whole gap in a, which drives the outcome.
    table = assigned(table, rng.random(2000) < expit(table.a)).assign(y=table.a + table.b)
    observational.put_source(table.assign(y=table.y + rng.normal(size=2000)))
    blind = observational.table("int_uplift__propensities").assign(p_treated=0.5, p_control=0.5)
    observational.put("int_uplift__propensities", blind)
    found = observational.table("uplift__checks").set_index("check_name")
    assert (
        found.status["confounding"] == "fail" and "differ in 'a'," in found.message["confounding"]
    )


@pytest.mark.parametrize("quantile", [0.7, 0.95, 0.987])
def test_an_outcome_that_is_a_threshold_of_a_feature_is_stopped(plain, quantile):
    table, _, rng = experiment(4000)
    spend = rng.lognormal(size=len(table))
    table = table.assign(b=spend, y=1.0 * (spend > np.quantile(spend, quantile)))
    assert "'b'" in stops(plain, table)["leakage"]

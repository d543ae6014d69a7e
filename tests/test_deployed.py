"""The deployed model, its reasons, and the rules."""

import itertools

import duckdb
import numpy as np
import pandas as pd
import pytest

import upliftdb
from benchmarks.replay import settings_for
from upliftdb.deploy.distilling import distil, short_number
from upliftdb.deploy.examples import Examples
from upliftdb.deploy.policy_tree import Search


def test_a_formula_is_faithful_and_its_sql_and_reasons_agree_with_it():
    rng = np.random.default_rng(0)
    v = np.column_stack([rng.normal(size=(3000, 3)), rng.integers(0, 40, 3000)])
    v[::9, 1] = np.nan
    examples = Examples.padded(v, np.array([False, False, False, True]), np.ones(len(v)), 12_000)

    def truth(v):
        return 2 * v[:, 0] + 3 * np.isnan(v[:, 1]) + 1.5 * (v[:, 3] % 3 == 0)

    formula, fidelity = distil(examples, truth(examples.v), 0.999, 250)
    new = np.column_stack([rng.normal(size=(2000, 3)), rng.integers(0, 40, 2000)])
    new[::7, 1] = np.nan
    predicted, reasons = formula.predict(new.T, 1)
    assert fidelity >= 0.999 and np.var(predicted - truth(new)) < 0.005 * truth(new).var()
    assert (reasons[0][np.isnan(new[:, 1]) & (new[:, 0] < 1)] == 1).all()
    assert np.mean(reasons == 2) < 0.02
    assert (formula.predict(new.T, -1)[1][0][new[:, 0] < -1] == 0).all()

    new[::5, 0], new[::11, 3], new[::13, 3] = np.nan, np.nan, 900
    rows = pd.DataFrame(new).add_prefix("v")
    found = duckdb.from_df(rows).select(formula.sql("double")).df()
    np.testing.assert_allclose(found.iloc[:, 0], formula.predict(new.T)[0], atol=1e-12)


@pytest.mark.parametrize("kind", ["many levels", "a long tail", "gaps alone"])
def test_a_formula_follows_what_one_set_of_bins_cannot(kind):
    rng, n = np.random.default_rng(0), 30_000
    v = np.column_stack([rng.integers(0, 200, n), rng.lognormal(3, 1.5, n), rng.normal(size=n)])
    v[rng.random(n) < 0.2, 2] = np.nan
    truth = {
        "many levels": rng.normal(size=200)[v[:, 0].astype(int)],
        "a long tail": np.minimum(v[:, 1], 3000) * (v[:, 2] > 0),
        "gaps alone": 1.0 * np.isnan(v[:, 2]),
    }[kind]
    examples = Examples.padded(v[:20_000], np.array([True, False, False]), np.ones(20_000), 0)
    formula, _ = distil(examples, truth[:20_000], 0.999, 150)
    rows = pd.DataFrame(v[20_000:]).add_prefix("v")
    found = duckdb.from_df(rows).select(formula.sql("double")).df().iloc[:, 0]
    np.testing.assert_allclose(found, formula.predict(v[20_000:].T)[0], atol=1e-9)
    assert np.var(found - truth[20_000:]) < 0.03 * truth.var()


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(3.1, 3.9, 3.5), (57.2, 63.9, 60), (-0.3, 0.2, 0), (7, 7, 7)]
)
def test_a_threshold_is_as_short_as_it_can_be(low, high, expected):
    assert short_number(low, high) == expected


@pytest.mark.parametrize("seed", range(6))
def test_the_search_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    bands = rng.integers(0, 4, (3, 60)).astype(np.uint8)
    masks = np.tile(np.tri(3, 4, dtype=bool), (3, 1, 1))
    rewards = np.column_stack([np.zeros(60), rng.normal(size=(60, 2))])
    search = Search(bands, masks, rewards, np.arange(60))

    def most(rows, depth):
        values = [rewards[rows].sum(axis=0).max()]
        for feature, top in itertools.product(range(3), range(3)) if depth else []:
            is_low = bands[feature] <= top
            values.append(most(rows & is_low, depth - 1) + most(rows & ~is_low, depth - 1))
        return max(values)

    assert search.earned(search.exact()).sum() == pytest.approx(most(np.ones(60, bool), 2))


def test_noise_gives_one_rule_and_three_conditions_are_found():
    rng = np.random.default_rng(0)
    bands = rng.integers(0, 4, (5, 4000)).astype(np.uint8)
    masks = np.tile(np.tri(3, 4, dtype=bool), (5, 1, 1))
    is_niche = (bands[:3] > 0).all(axis=0)
    for reward, n_rules in ((np.full(4000, -0.2), 1), (is_niche - 0.5, 4)):
        rewards = np.column_stack([np.zeros(4000), reward + rng.normal(size=4000)])
        tree = Search(bands, masks, rewards, np.arange(4000)).best()
        assert len(list(tree.leaves())) == n_rules
        assert (tree.arms(bands) == (reward > 0)).all()


def test_rules_are_deployed_and_say_what_they_select(tmp_path):
    rng, n = np.random.default_rng(0), 8000
    table = pd.DataFrame(
        {
            "unit_id": range(n),
            "channel": rng.choice(["app", "web", "shop"], n),
            "recency": rng.integers(0, 120, n),
            "noise": rng.normal(size=n),
            "arm": rng.choice(["control", "20% coupon"], n),
        }
    )
    is_niche = (table.channel == "app") & (table.recency > 60)
    table["y"] = rng.normal(size=n) + 2 * is_niche * (table.arm != "control")
    study = settings_for(table, policy="rules", learners=["auto"], economics={"contact_cost": 0.7})
    results = upliftdb.run(study, tmp_path)

    rules, policies = results.table("rules"), results.table("policies").set_index("policy")
    [rule] = rules[rules.arm != "control"].itertuples()
    conditions = set(rule.description.removesuffix(": 20% coupon").split(" and "))
    assert conditions == {"channel is app", "recency is over 60"}
    assert rule.ci_lower < 1.3 * is_niche.sum() < rule.ci_upper
    assert policies.is_recommended["rules"]
    assert policies.profit["rules"] == pytest.approx(rule.profit)
    assert rule.model_profit == pytest.approx(rule.profit, rel=0.1)
    counts = [
        results.query(f"select count(*) as n from uplift__units where {r}").n[0] for r in rules.rule
    ]
    assert sum(counts) == n

    scored = upliftdb.score(study, table, out=tmp_path)
    assert ((scored.best_arm != "control") == is_niche).all()
    chosen = scored[is_niche].join(table.recency)
    assert (
        chosen.reason_1.eq("channel = app")
        | chosen.reason_1.eq("recency = " + chosen.recency.astype(str))
    ).all()
    assert scored.reason_1[~is_niche].isna().all()
    with duckdb.connect() as database:
        database.register("customers", table)
        found = database.sql(upliftdb.sql(study, "duckdb", "customers", tmp_path)).df()
    assert set(found.unit_id[found.best_arm != "control"]) == set(scored.unit_id[is_niche])

"""Who is on a send list, what it truly costs, and the probabilities that it logs."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks import replay
from studies import plain_table
from upliftdb.report.advice import advice
from upliftdb.report.facts import Facts

BUDGET, HOLD, EXPLORE = 4000, 0.1, 0.03
ARMS = ["control", "gift", "voucher"]
CONTACT, INCENTIVE = {"gift": 0.3, "voucher": 0.1}, {"gift": 6, "voucher": 10}


def campaign(rows=3000, seed=0, per_cluster=None):
    """The voucher helps where b is high, and the gift elsewhere."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    group = np.arange(rows) // (per_cluster or 1)
    untreated = 0.6 * expit(-1 + table.a)
    table = table.assign(
        unit_id=np.arange(rows),
        cluster=pd.array(group if per_cluster else [None] * rows, "string"),
        arm=rng.choice(ARMS, rows)[group],
        stands_for=1.0,
        true_control=untreated,
        true_gift=untreated + 0.3 * (table.b < 0),
        true_voucher=untreated + 0.35 * (table.b > 0),
    )
    return table.assign(y=1.0 * (rng.random(rows) < chance_to_buy(table, table.arm)))


def chance_to_buy(table, arms):
    return sum((np.asarray(arms) == arm) * table[f"true_{arm}"] for arm in ARMS)


def true_cost(table, listed):
    arms = listed.best_arm[table.unit_id].reset_index(drop=True)
    costs = arms.map(CONTACT) + arms.map(INCENTIVE) * chance_to_buy(table, arms)
    return (table.stands_for * costs).sum()


def listed(built, model="uplift__audience"):
    return built.table(model).astype({"unit_id": int}).set_index("unit_id").sort_index()


def policies(built):
    return built.table("uplift__policies").set_index("policy")


def recommend(built, arm, salt="a"):
    built.table("int_uplift__recommendation")
    built.put(
        "int_uplift__recommendation",
        f"select * replace ('all:{arm}' as policy, {ARMS.index(arm)} as arm_id, "
        f"'{salt}' as fingerprint) from int_uplift__recommendation",
    )


def exclude(built, model, units, rows):
    built.table(units)
    built.database.register("barred", pd.DataFrame(rows).astype({"arm_id": "Int32"}))
    built.put(
        model,
        f"select row_id, barred.arm_id, exclusion from barred join {units} as units "
        "on barred.unit_id = units.unit_id::int",
    )


@pytest.fixture
def built(once):
    def make(folder):
        campaign(6000, seed=9).to_parquet(folder / "new.parquet")
        settings = replay.settings_for(
            campaign(),
            features=list("abc"),
            learners=["t"],
            weight="stands_for",
            baselines=["a"],
            score=str(folder / "new.parquet"),
            economics={
                "value": 60,
                "contact_cost": CONTACT,
                "incentive": {"amount": INCENTIVE, "per": "y"},
                "budget": BUDGET,
            },
            audience={"control_share": HOLD, "explore_share": EXPLORE},
        )
        wanted = ["policies", "audience", "profit_curve", "policy_effects", "scored"]
        replay.build(settings, folder, " ".join(f"+uplift__{name}" for name in wanted))

    return replay.Replay(once("lists", make))


def test_a_budget_buys_gain_per_cost(built):
    options = built.table("int_uplift__options")
    np.testing.assert_allclose(options.gain, 60 * options.uplift - options.cost)

    # The dear arm gains more, but the cheap one pays for both units.
    built.database.execute("drop view int_uplift__options")
    rows = {"decision_id": [1, 1, 2], "arm_id": [1, 2, 2], "draw": 0.5, "weight": 1.0}
    rows |= {"gain": [9000.0, 7000, 6000], "cost": [3500.0, 1400, 1400]}
    built.put(
        "int_uplift__options",
        pd.DataFrame(rows | {"step": 0, "is_open": True, "burden": rows["cost"], "excess": 0.0}),
    )
    choices = built.table("int_uplift__choices")
    assert choices.is_selected.all() and choices.chosen_arm.tolist() == [2, 2]


def test_a_budget_holds_in_truth_though_noisy_predictions_look_cheap(built):
    table, rng = campaign(24_000, seed=1), np.random.default_rng(2)
    built.put_source(table)
    predictions = built.table("int_uplift__predictions")
    units = predictions.unit_id.astype(int)
    noise = rng.normal(0, 0.08, len(table))[units]
    noisy = {name: predictions[name] + noise for name in ("mu_control", "mu_treated")}
    # The incentive is paid on a purchase, and then on an amount that averages 1.
    for amount in (1, rng.gamma(4, 0.25, len(table))[units]):
        built.put("int_uplift__predictions", predictions.assign(**noisy, y=predictions.y * amount))
        assert 0.85 < true_over_planned(built, table) < 1.07

    built.put("int_uplift__incentive_corrections", "from int_uplift__incentive_corrections limit 0")
    assert true_over_planned(built, table) > 1.15


def true_over_planned(built, table):
    """For the units that the out-of-fold predictions choose."""
    built.table("int_uplift__policy_rows")
    rows = built.query(
        "select unit_id::int as unit_id, arm as best_arm, cost from int_uplift__policy_rows "
        "join int_uplift__arms using (arm_id) where not is_test and policy = 'targeted' and selected = 1"
    ).set_index("unit_id")
    assert 0.2 * BUDGET < rows.cost.sum() <= BUDGET
    return (
        true_cost(table, rows.reindex(table.unit_id).fillna({"best_arm": "control"}))
        / rows.cost.sum()
    )


def test_new_rows_are_costed_as_the_study_was(built):
    scored = listed(built, "uplift__scored")
    assert 0.75 * BUDGET < true_cost(campaign(6000, seed=9), scored) < 1.03 * BUDGET
    assert set(scored.status) == {"send", "held_back", "explored", "not_chosen"}


def test_totals_and_budgets_count_each_row_by_its_weight(built):
    table = campaign(6000)
    table = table[(table.y == 1) | (table.unit_id % 3 == 0)].reset_index(drop=True)
    table["stands_for"] = np.where(table.y == 1, 1.0, 3.0)
    built.put_source(table)
    found, population = policies(built), table.stands_for.sum()
    assert found.profit["targeted"] == pytest.approx(found.profit_per_unit["targeted"] * population)
    assert found.planned_cost["targeted"] == pytest.approx(BUDGET, rel=0.02)
    assert found.share_treated[["random", "baseline:a"]].tolist() == pytest.approx(
        [found.share_treated["targeted"]] * 2, abs=0.003
    )

    rows = built.query("from int_uplift__options where arm_id = 1 and is_test")
    repeated = rows.loc[rows.index.repeat(rows.weight.astype(int))]
    share = BUDGET / (repeated.cost.mean() * population)
    assert found.share_treated["all:gift"] == pytest.approx(share)
    profit = (60 * repeated.dr_score - repeated.measured_cost).mean() * share * population
    assert found.profit["all:gift"] == pytest.approx(profit)
    effects = built.table("uplift__policy_effects").set_index(["policy", "unit_group"])
    assert effects.uplift["all:gift", "selected"] == pytest.approx(repeated.dr_score.mean())
    curve = built.table("uplift__profit_curve")
    assert np.interp(found.share_treated["targeted"], curve.share, curve.cost) == pytest.approx(
        found.cost["targeted"], rel=0.2
    )
    assert 0.75 * BUDGET < true_cost(table, listed(built)) < 1.05 * BUDGET


def test_a_cluster_that_was_assigned_whole_gets_one_decision(built):
    built.put_source(campaign(per_cluster=3))
    barred = {"unit_id": np.arange(0, 3000, 6), "arm_id": None, "exclusion": "ineligible"}
    exclude(built, "int_uplift__exclusions", "int_uplift__units", barred)
    for arm in (None, "gift"):
        if arm:
            recommend(built, arm)
        audience = listed(built)
        assert set(audience.send_arm[barred["unit_id"]]) == {"control"}
        rest = audience.drop(barred["unit_id"])
        shared = ["best_arm", "send_arm", "assignment_probability"]
        assert (rest.groupby("cluster")[shared].nunique() == 1).all(axis=None)
        assert 0.8 * BUDGET < rest.expected_cost.sum() <= BUDGET
    valued = built.query(
        "select count(distinct selected) as n from int_uplift__policy_rows "
        "where is_open group by policy, is_test, cluster, arm_id"
    )
    assert set(valued.n) == {1}

    built.put_source(campaign().assign(cluster=lambda table: (table.unit_id // 3).astype("string")))
    assert listed(built).groupby("cluster").best_arm.nunique().max() > 1


@pytest.mark.parametrize(
    ("model", "send_list"),
    [
        ("int_uplift__list_predictions", "uplift__audience"),
        ("int_uplift__new_predictions", "uplift__scored"),
    ],
)
def test_the_excluded_stay_listed_and_are_never_sent_anything(built, model, send_list):
    barred = {"exclusion": ["ineligible"] * 500 + ["outside_study"] * 500}
    built.put(
        model,
        "select * replace (case when row_id <= 500 then 'ineligible' when row_id <= 1000 then "
        f"'outside_study' end as exclusion, row_id <= 1500 as is_outside_2) from {model}",
    )
    rows = listed(built, send_list)
    assert rows.status[:1000].tolist() == barred["exclusion"]
    assert set(rows.send_arm[:1000]) == set(rows.best_arm[:1000]) == {"control"}
    assert set(rows.assignment_probability[:1000]) == {1}
    assert set(rows.send_arm[1000:1500]) == {"control", "gift"}
    # A draw of the voucher leaves them with the control.
    unchosen = rows[1000:1500].query("status == 'not_chosen'")
    assert unchosen.assignment_probability.tolist() == pytest.approx([0.99] * len(unchosen))


class Replayed(Facts):
    """The facts of a replay, which has no history of runs."""

    def __init__(self, built):
        super().__init__(self)
        self.built = built
        self.settings = json.loads(built.query("from stg_uplift__study").settings[0])

    def has(self, name):
        return True

    def rows(self, sql):
        self.built.table(sql.removeprefix("from "))
        return self.built.database.sql(sql).to_arrow_table().to_pylist()


def test_the_excluded_are_not_valued_and_the_advice_counts_them(plain):
    table = plain_table(3000)
    plain.put_source(table.assign(y=table.b + (table.arm == "treated") + np.sin(table.unit_id)))
    barred = {"unit_id": np.arange(1200), "arm_id": None, "exclusion": "ineligible"}
    exclude(plain, "int_uplift__exclusions", "int_uplift__units", barred)
    found = policies(plain)
    assert found.profit_all_rows["all:treated"] == pytest.approx(1800, rel=0.08)
    assert plain.table("uplift__profit_curve").profit[70:].round(6).nunique() == 1
    words = " ".join(advice(Replayed(plain)))
    assert "to all who may be treated" in words and "1,200 people get nothing" in words
    assert "everyone" not in words


def fix_offers(built, query):
    built.database.execute(f"create table fixed as {query}; drop view int_uplift__list_offers")
    built.put("int_uplift__list_offers", "from fixed")


def test_a_random_list_logs_the_chance_of_being_picked(built):
    fix_offers(
        built, "select * replace (4e0 as cost_1, 4e0 as cost_2) from int_uplift__list_offers"
    )
    recommend(built, "gift")
    audience = listed(built)
    picked = (audience.best_arm == "gift").mean()
    assert 0.3 < picked < 1 / 3
    sent = EXPLORE / 3 + (1 - EXPLORE) * (1 - HOLD) * picked
    logged = audience.groupby("send_arm").assignment_probability.agg(["min", "max"])
    assert logged["min"].tolist() == logged["max"].tolist()
    assert logged["min"].tolist() == pytest.approx([1 - sent - EXPLORE / 3, sent, EXPLORE / 3])


def test_logged_chances_hold_over_many_draws_where_costs_differ(built):
    costs = np.array([100, 100, 200, 300, 500, 800, 1500, 3000])
    fix_offers(
        built,
        f"select * replace ({costs.tolist()}[row_id]::double as cost_1, 0e0 as cost_2) "
        "from int_uplift__list_offers where row_id <= 8",
    )
    lists = []
    for salt in range(60):
        recommend(built, "gift", salt)
        lists.append(listed(built))
        assert lists[-1].expected_cost.sum() <= BUDGET
    rows = pd.concat(lists)
    is_sent = rows.send_arm == "gift"
    logged = rows.assignment_probability[is_sent].groupby("unit_id").median()
    assert logged.is_monotonic_decreasing and logged.iloc[0] > 3 * logged.iloc[-1]
    np.testing.assert_allclose(is_sent.groupby("unit_id").mean(), logged, atol=0.17)


def test_policy_intervals_lean_towards_what_a_small_control_has_not_seen(plain):
    table, rng = plain_table(8000, treated=0.95), np.random.default_rng(3)
    plain.put_source(table.assign(y=(rng.random(8000) < 0.1) * rng.lognormal(3, 1.2, 8000)))
    blanket = policies(plain).loc["all:treated"]
    assert blanket.profit - blanket.ci_lower > 1.2 * (blanket.ci_upper - blanket.profit)
    assert (
        blanket.targeted_lead - blanket.lead_ci_lower
        < blanket.lead_ci_upper - blanket.targeted_lead
    )
    last = plain.table("uplift__profit_curve").iloc[-1]
    assert last.ci_lower == pytest.approx(blanket.ci_lower, rel=0.15)

import numpy as np
import pandas as pd
import pytest

from benchmarks import replay
from studies import plain_table, study
from upliftdb.study.file import parse_study
from upliftdb.study.selection import where_roles


def stops(built, table):
    built.put_source(table)
    found = built.table("int_uplift__row_findings")
    return dict(zip(found.check_name, found.message, strict=True))


@pytest.fixture(scope="module")
def built(once):
    def replay_of(name, table, features, **more):
        settings = study(table, "arm", "control", ["y"], features, **more)
        select = "+int_uplift__row_findings"
        folder = once(f"rows_{name}", lambda at: replay.build(settings, at, select))
        return replay.Replay(folder)

    return replay_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def mailing(rng, rows=8000, shares=(0.4, 0.3, 0.3)):
    arm = rng.choice(["control", "mail", "call"], rows, p=shares)
    table = pd.DataFrame({"arm": arm, "y": rng.normal(size=rows), "kept": True, "w": 1.0})
    return table.assign(region="all", store=pd.array([None] * rows, "string"))


@pytest.fixture
def filtered(built, rng):
    design = {"treatment": {"strata": ["region"]}, "weight": "w", "cluster": "store"}
    return built("filtered", mailing(rng), [], where="kept", **design)


def test_keeping_only_the_openers_stops(filtered, rng):
    table = mailing(rng)
    opened = np.arange(len(table)) % 5 < 3
    message = stops(filtered, table.assign(kept=opened | (table.arm != "mail")))["uneven_where"]
    share = 100 * opened[table.arm == "mail"].mean()
    assert f"keeps {share:.1f}% of 'mail' but 100.0% of the control" in message
    assert "treatment.strata" in message
    assert stops(filtered, table.assign(kept=opened)) == {}
    assert stops(filtered, table.assign(kept=opened & (table.arm != "mail"))) == {}


def test_keeping_only_the_buyers_stops_though_the_arms_have_as_many(filtered, rng):
    table = mailing(rng)
    table["y"] = rng.lognormal(3, 1, len(table)) * (rng.random(len(table)) < 0.1)
    assert "'y' is 0" in stops(filtered, table.assign(kept=table.y > 0))["uneven_where"]
    assert stops(filtered, table.assign(kept=table.y < 200)) == {}


def test_dropping_the_few_who_unsubscribed_stops(filtered, rng):
    table = mailing(rng)
    left = rng.random(len(table)) < np.where(table.arm == "control", 0.005, 0.025)
    assert list(stops(filtered, table.assign(kept=~left))) == ["uneven_where"]


def test_strata_weights_and_clusters_each_explain_an_uneven_where(filtered, rng):
    north = mailing(rng, shares=(0.8, 0.1, 0.1)).assign(kept=rng.random(8000) < 0.3)
    south = mailing(rng).assign(kept=rng.random(8000) < 0.9)
    assert list(stops(filtered, pd.concat([north, south]))) == ["uneven_where"]
    assert stops(filtered, pd.concat([north.assign(region="north"), south])) == {}

    is_thinned = (north.arm == "control") & ~north.kept
    thinned = north.assign(w=np.where(is_thinned, 4.0, 1.0))[~is_thinned | (north.index % 4 == 0)]
    assert list(stops(filtered, thinned.assign(w=1.0))) == ["uneven_where"]
    assert stops(filtered, thinned) == {}

    store = np.arange(8000) // 400
    stores = south.assign(arm=np.where(store < 10, "control", "mail"), kept=(store + 3) % 10 < 7)
    stores.loc[store == 19, "kept"] = False
    assert list(stops(filtered, stores)) == ["uneven_where"]
    stores["store"] = store.astype(str)
    assert stops(filtered, stores) == {}
    openers = stores.assign(kept=(stores.arm == "control") | south.kept)
    assert list(stops(filtered, openers)) == ["uneven_where"]


def test_one_offer_can_be_picked_from_a_sent_list(built, rng):
    def sent(is_kept):
        return table.assign(kept=is_kept, p=np.where(table.arm == "control", 0.2, 0.8))

    best = rng.choice(["mail", "call"], 4000)
    table = mailing(rng, 4000).assign(arm=np.where(rng.random(4000) < 0.2, "control", best))
    logged = {"assignment_probability": "p"}
    listed = built("sent", sent(True), [], where="kept", treatment=logged)
    assert stops(listed, sent(best == "mail")) == {}
    table["arm"] = table.arm.replace("call", "mail")
    openers = sent((table.arm == "control") | (rng.random(4000) < 0.9))
    assert list(stops(listed, openers)) == ["uneven_where"]


@pytest.mark.parametrize(
    ("where", "roles"),
    [
        ('"Campaign ID" = week', {"campaign id": "design", "week": "design"}),
        ("campaign_opened", {"campaign_opened": "other"}),
        ("is_old", {"age": "feature"}),
        ("counts", {"arm": "treatment", "age": "feature", "y": "outcome"}),
    ],
)
def test_where_is_read_through_derived_columns(where, roles, tmp_path):
    derive = {"is_old": "Age > age", "counts": "(arm = 'control') = is_old = y"}
    settings = study("a.csv", "arm", "control", ["y"], ["age"], where=where, derive=derive)
    assert where_roles(parse_study(settings, tmp_path)) == roles


AMOUNTS = {
    "one free order": (0.1, 0.16, lambda r, n: r.gamma(4, 20, n) * (np.arange(n) % 700 > 0)),
    "refunds": (0.3, 0.3, lambda r, n: r.lognormal(3, 1, n) * r.choice([-1, 0, *[1] * 8], n)),
    "most buy": (0.85, 0.85, lambda r, n: r.lognormal(3, 1, n)),
    "nearly all buy": (0.94, 0.98, lambda r, n: r.lognormal(3, 1, n)),
    "a fee that most pay": (0.7, 0.76, lambda r, n: r.normal(100, 15, n)),
    "one price": (0.6, 0.6, lambda r, n: np.full(n, 9.99)),
    "yes or blank": (0.2, 0.2, lambda r, n: 1.0 * (r.random(n) < 0.99)),
}
MEASURES = {
    "a score": (0.7, 0.7, lambda r, n: r.normal(60, 12, n)),
    "a rating": (0.3, 0.3, lambda r, n: 1.0 * r.integers(1, 6, n)),
    "a yes or no": (0.6, 0.6, lambda r, n: 1.0 * (r.random(n) < 0.8)),
    "spend with zeros": (0.7, 0.7, lambda r, n: r.lognormal(3, 1, n) * (r.random(n) < 0.3)),
    "a few lost amounts": (0.96, 0.96, lambda r, n: r.lognormal(3, 1, n)),
    "a small gap": (0.92, 0.99, lambda r, n: r.normal(size=n)),
}


def with_blanks(rng, known_control, known_treated, values):
    table = mailing(rng)
    known = np.where(table.arm == "control", known_control, known_treated)
    return table.assign(y=np.where(rng.random(len(table)) < known, values(rng, len(table)), np.nan))


def test_an_amount_that_is_blank_for_non_buyers_stops(filtered, rng):
    for name, kind in AMOUNTS.items():
        message = stops(filtered, with_blanks(rng, *kind)).get("blank_outcome", "")
        assert "only the buyers" in message and """'coalesce("y", 0)'""" in message, name


def test_other_blanks_stop_only_when_one_arm_has_many_more(filtered, rng):
    for name, kind in MEASURES.items():
        assert stops(filtered, with_blanks(rng, *kind)) == {}, name
    survey = with_blanks(rng, 0.6, 0.75, MEASURES["a rating"][2])
    assert "differ beyond chance" in stops(filtered, survey)["blank_outcome"]


def customers(rng, rows=3000, lean=0.0):
    """Two in five are inactive: all zeros but their age. With a `lean`, they are never treated."""
    is_active = rng.random(rows) < 0.6
    spend = rng.lognormal(3, 1, rows).round(2) * is_active
    chance = np.where(is_active, 0.4 + lean * (spend > 20), 0.0 if lean else 0.4)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "spend": spend,
            "visits": rng.poisson(5, rows) * is_active,
            "tier": rng.choice(["gold", "silver"], rows),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 9, rows), "D"),
            "arm": np.where(rng.random(rows) < chance, "mail", "control"),
            "y": 1.0 * is_active * (rng.random(rows) < 0.3),
        }
    )


def without_ids(built, design="randomized"):
    table = customers(np.random.default_rng(0))
    return built(design, table, list(table)[:5], design=design, where="spend < 100")


def test_a_where_on_a_feature_may_be_uneven_only_in_an_observational_study(built, rng):
    table = customers(rng, lean=0.5)
    assert stops(without_ids(built, "observational"), table) == {}
    assert "uneven_where" in stops(without_ids(built), table)


COPIES = {
    "all twice": lambda t: [t],
    "all three times": lambda t: [t, t],
    "a tenth twice": lambda t: [t[:300]],
    "the treated twice": lambda t: [t[t.arm == "mail"]],
    "a number differs": lambda t: [t.assign(spend=t.spend + 0.01)],
    "a date and a label differ": lambda t: [
        t[:600].assign(joined=lambda c: c.joined + pd.Timedelta(days=30), tier="new")
    ],
}


@pytest.mark.parametrize("design", ["randomized", "observational"])
def test_copies_stop_and_coincidences_do_not(built, rng, design):
    table = customers(rng, lean=0.5 * (design == "observational"))
    unnamed = without_ids(built, design)
    assert table.duplicated().mean() > 0.05 and stops(unnamed, table) == {}
    for name, copies in COPIES.items():
        found = stops(unnamed, pd.concat([table, *copies(table)]))
        assert "set cluster" in found.get("repeated_rows", ""), name


def test_copies_are_found_where_the_features_say_little(built, rng):
    table = customers(rng).assign(age=30, spend=0.0, visits=rng.integers(0, 2, 3000))
    unnamed = without_ids(built)
    assert stops(unnamed, table) == {}
    assert list(stops(unnamed, pd.concat([table, table]))) == ["repeated_rows"]
    amounts = table.assign(y=rng.lognormal(size=3000))
    assert list(stops(unnamed, pd.concat([amounts, amounts[:300]]))) == ["repeated_rows"]


def test_copies_are_found_in_a_sample_of_a_large_study(built, rng):
    table = customers(rng, 70_000)
    unnamed = without_ids(built)
    assert stops(unnamed, table) == {}
    assert list(stops(unnamed, pd.concat([table, table[:7000]]))) == ["repeated_rows"]
    assert unnamed.table("int_uplift__lookalikes").n_sampled[0] == pytest.approx(50_000)


def test_copies_with_ids_of_their_own_are_named_as_the_cause_and_a_cluster_settles_them(plain):
    once = plain_table(1000)
    twice = pd.concat([once, once.assign(b=once.b + 0.01)]).assign(unit_id=np.arange(2000))
    plain.put_source(twice)
    found = plain.table("uplift__checks").set_index("check_name").loc["repeated_rows"]
    assert found.status != "pass" and "Rows 1 and 1001" in found.message
    plain.put_source(twice.assign(cluster=(twice.unit_id % 1000).astype(str)))
    assert plain.table("uplift__checks").set_index("check_name").status["repeated_rows"] == "pass"

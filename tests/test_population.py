"""Nobody is chosen whom the study cannot speak for, and everybody else may be."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import upliftdb
from benchmarks import replay
from upliftdb import StudyError
from upliftdb.learners.gaps import Column, find_gaps
from upliftdb.study.file import parse_study


def in_gaps(columns, has, size=None):
    columns = [Column(np.asarray(each, float), at == 3) for at, each in enumerate(columns)]
    found = np.zeros(len(has), bool)
    for gap in find_gaps(columns, has, np.ones(len(has)) if size is None else size, 0.01):
        found |= np.all([condition.test(columns, slice(None)) for condition in gap], axis=0)
    return found


GROUPS = {
    "a small flag": lambda x, z, tier, level, since: tier == 9,
    "a middle tier": lambda x, z, tier, level, since: tier == 2,
    "a threshold": lambda x, z, tier, level, since: z < -2.5,
    "a band": lambda x, z, tier, level, since: abs(x - 1) < 0.1,
    "two levels": lambda x, z, tier, level, since: np.isin(level, [3, 11]),
    "a level and a tier": lambda x, z, tier, level, since: (level == 3) & (tier == 1),
    "having a value": lambda x, z, tier, level, since: ~np.isnan(since),
    "lacking a value": lambda x, z, tier, level, since: np.isnan(since),
    "nobody": lambda x, z, tier, level, since: x > 99,
}


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_without_controls_is_found_and_a_smooth_slope_is_not(group):
    rng, n = np.random.default_rng(0), 10_000
    tier = np.where(np.arange(n) < 30, 9, rng.integers(1, 4, n))
    since = np.where(rng.random(n) < 0.03, rng.random(n), np.nan)
    columns = [*rng.normal(size=(2, n)), tier, rng.integers(0, 12, n), since]
    always = GROUPS[group](*columns)
    found = in_gaps(columns, ~always & (rng.random(n) < expit(columns[0])))
    assert found[always].all() and found[~always].sum() <= 10


def test_stores_that_were_treated_whole_count_once_each():
    rng = np.random.default_rng(0)
    store = np.arange(6000) // 200
    floor_space, is_control = rng.random(30)[store], (rng.random(30) < 0.5)[store]
    assert in_gaps([floor_space], is_control).any()
    assert not in_gaps([floor_space], is_control, np.full(6000, 1 / 200)).any()


def test_an_observational_study_and_its_new_rows_lose_the_same_groups(tmp_path):
    """Gold members always had a call or a coupon, the north never had a call, and x decides much."""
    rng, n = np.random.default_rng(1), 4000
    table = pd.DataFrame(
        {
            "shop": ["a|", "a", *["b"] * (n - 2)],
            "number": ["1", "|1", *map(str, range(n - 2))],
            "x": np.where(np.arange(n) < 120, rng.normal(4.5, 0.7, n), rng.uniform(-1, 1, n)),
            "card": rng.choice(["it's gold", "plain"], n, p=[0.02, 0.98]),
            "is_north": rng.random(n) < 0.1,
            "asked_us_to_stop": rng.choice([0, 1, np.nan], n, p=[0.9, 0.05, 0.05]),
        }
    )
    is_treated = (table.card != "plain") | (rng.random(n) < expit(0.5 + 1.5 * table.x))
    offer = np.where(table.is_north | (rng.random(n) < 0.5), "coupon", "call")
    table = table.assign(arm=np.where(is_treated, offer, "control"), y=rng.normal(size=n))
    table.assign(card=table.card.str.upper()).to_csv(tmp_path / "new.csv", index=False)
    settings = replay.settings_for(
        table,
        unit_id=["shop", "number"],
        features=["x", "card", "is_north"],
        design="observational",
        learners=["t"],
        audience={"eligible": "asked_us_to_stop = 0"},
        score=tmp_path / "new.csv",
    )
    built = replay.build(settings, tmp_path, "+int_uplift__new_offers +int_uplift__list_offers")
    ids = built.query("from stg_uplift__new_rows order by row_id").unit_id
    assert ids.is_unique and ids[2] == "b|0"

    expected = np.select(
        [table.asked_us_to_stop != 0, (table.card != "plain") | (table.x > 3.5), table.is_north],
        ["ineligible", "outside_study", "outside_study 1"],
        "",
    )
    is_clear = ~table.x.between(1, 3.5)
    for model in ["int_uplift__list_offers", "int_uplift__new_offers"]:
        found = built.query(
            "select coalesce(exclusion, case when not may_get_2 then 'outside_study' "
            f"when not may_get_1 then 'outside_study 1' else '' end) as why from {model} order by row_id"
        ).why
        assert (found != expected)[is_clear & (expected != "")].sum() == 0, model
        assert (found != expected)[is_clear].sum() <= 10, model
    trimmed = built.query(
        "select row_id - 1 as at from int_uplift__assignment where lacks_controls"
    )
    assert set(table.index[table.card != "plain"]) <= set(trimmed["at"])


def test_a_stratum_that_lacked_an_arm_is_outside_and_a_new_week_or_year_is_not(tmp_path):
    rng, n = np.random.default_rng(0), 1500
    table = pd.DataFrame(
        {"unit_id": range(n), "week": rng.integers(1, 4, n), "joined": rng.integers(2019, 2025, n)}
    ).assign(tier=rng.choice(["vip", "plain"], n, p=[0.1, 0.9]), y=rng.normal(size=n))
    table["arm"] = np.where((table.tier == "vip") | (rng.random(n) < 0.5), "offer", "control")
    new = table.assign(week=np.where(table.index % 2, 4, 3), joined=table.joined + 1)
    new.to_csv(tmp_path / "new.csv", index=False)
    settings = replay.settings_for(
        table, features=["week", "joined"], learners=["t"], score=tmp_path / "new.csv"
    )
    settings["treatment"]["strata"] = ["tier", "week"]
    built = replay.build(settings, tmp_path, "+int_uplift__new_matrix")
    outside = built.query(
        "select row_id - 1 as at from int_uplift__new_matrix where exclusion is not null"
    )["at"]
    assert set(outside) == set(new.index[(new.tier == "vip") & (new.week == 3)])


def customers(n, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(n),
            "lapsed": rng.integers(0, 2, n),
            "age": rng.integers(18, 80, n),
            "tenure": rng.integers(12, 120, n),
            "spend": rng.lognormal(3, 1.5, n).round(2),
            "is_member": 1,
            "channel": rng.choice(["web", "shop"], n),
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, n), "D"),
            "consent": rng.choice(["given", "withdrawn"], n, p=[0.8, 0.2]),
            "country": "FR",
            "closed_on": None,
        }
    )


def score_of(rows):
    """What round one chose by."""
    return (rows.age - 48) / 18 + (rows.tenure - 65) / 31


@pytest.fixture(scope="module")
def round_two(tmp_path_factory):
    """Round one picked the lapsed who scored over -1, and a few others. The offer harms the rest."""
    folder, rng = tmp_path_factory.mktemp("round_two"), np.random.default_rng(2)
    rows = customers(8000, 0)
    is_helped = (rows.lapsed == 1) & (score_of(rows) > -1)
    is_picked = is_helped | (rng.random(len(rows)) < 0.004)
    is_sent = is_picked & (rng.random(len(rows)) < 0.8)
    rows.assign(
        arm=np.where(is_sent, "offer", "control"),
        chance=np.where(is_picked, np.where(is_sent, 0.8, 0.2), 1),
        y=rng.random(len(rows)) < 0.2 + is_sent * np.where(is_helped, 0.4, -0.1),
    ).to_csv(folder / "rows.csv", index=False)
    settings = {
        "name": "round two",
        "source": folder / "rows.csv",
        "unit_id": "id",
        "derive": {"opted_out": "consent = 'withdrawn'"},
        "where": "not opted_out and country = 'FR' and closed_on is null",
        "treatment": {"column": "arm", "control": "control", "assignment_probability": "chance"},
        "outcomes": ["y"],
        "features": ["lapsed", "age", "tenure", "spend", "is_member", "channel", "joined"],
        "learners": ["t"],
        "economics": {"value": 20, "contact_cost": 0.5},
    }
    upliftdb.run(settings, folder)

    def score(new, **changes):
        new.to_csv(folder / "new.csv", index=False)
        study = parse_study(settings | changes, folder)
        upliftdb.score(study, folder / "new.csv", folder / "list.csv", folder)
        return pd.read_csv(folder / "list.csv").set_index("unit_id").loc[new.id]

    return score


def test_round_two_chooses_only_the_kinds_of_customer_that_it_held(round_two):
    new = customers(6000, 1).astype({"spend": object})
    new["joined"] += pd.Timedelta(days=400)
    never_held = {
        range(0, 400): {"tenure": np.arange(400) % 12, "age": 79},
        range(400, 800): {"channel": "app"},
        range(800, 1200): {"spend": None},
        range(1200, 1205): {"is_member": 0},
        range(1205, 1210): {"age": 140},
    }
    ordinary = {
        range(1210, 1250): {"age": 81},
        range(1250, 1270): {"channel": "phone"},
        range(1270, 1290): {"spend": 1.5 * customers(8000, 0).spend.quantile(0.999)},
    }
    unreachable = {
        range(1290, 1300): {"consent": None},
        range(1300, 1310): {"country": "DE", "spend": "lots"},
        range(1310, 1320): {"closed_on": "2025-02-03"},
    }
    for rows, values in (never_held | ordinary | unreachable).items():
        for name, value in values.items():
            new.loc[rows, name] = value
    listed = round_two(new)

    is_eligible = (new.consent == "given") & (new.country == "FR") & new.closed_on.isna()
    is_new_kind, margin = new.index < 1210, score_of(new) + 1
    is_outside = is_eligible & (is_new_kind | (new.lapsed == 0) | (margin < -0.2))
    is_inside = is_eligible & ~is_new_kind & (new.lapsed == 1) & (margin > 0.2)
    assert set(listed.status[~is_eligible]) == {"ineligible"}
    assert set(listed.status[is_outside]) == {"outside_study"}
    assert set(listed.send_arm[~is_eligible | is_outside]) == {"control"}
    assert set(listed.status[is_inside]) <= {"send", "held_back", "not_chosen"}
    assert (listed.best_arm[is_inside] == "offer").mean() > 0.95


def test_audience_eligible_overrides_where_and_may_name_a_new_column(round_two):
    new = customers(300, 1).drop(columns="consent").assign(bounces=np.arange(300) % 12)
    listed = round_two(new, audience={"eligible": "bounces < 3"})
    assert ((listed.status == "ineligible") == (new.bounces >= 3)).all()


@pytest.mark.parametrize(
    ("change", "eligible", "message"),
    [
        (lambda new: new.drop(columns="consent"), None, "lack 'consent'.*audience.eligible"),
        (lambda new: new.assign(country="DE"), None, "No new row meets.*audience.eligible"),
        (lambda new: new.drop(columns="consent"), "not opted_out", "eligible names.*'consent'"),
    ],
)
def test_scoring_stops_when_it_cannot_tell_who_may_be_treated(round_two, change, eligible, message):
    with pytest.raises(StudyError, match=message):
        round_two(change(customers(50, 1)), audience={"eligible": eligible})

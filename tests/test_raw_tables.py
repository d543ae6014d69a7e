"""Joins and event windows, against pandas and on the logs that warehouses really hold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import replay
from studies import study
from upliftdb import StudyError
from upliftdb.study.file import parse_study

START, DAY = pd.Timestamp("2024-03-10 09:30"), pd.Timedelta(days=1)
BEFORE = {
    "spend": {"sum": "amount", "days": 7},
    "orders": {"count": True, "days": 7, "where": "kind = 'sale'"},
    "basket": {"mean": "amount"},
    "least": {"min": "amount", "days": 1},
    "most": {"max": "amount"},
    "kinds": {"distinct": "kind"},
    "recency": {"days_since": "last"},
    "tenure": {"days_since": "first"},
}
AFTER = {
    "revenue": {"sum": "amount", "days": 3},
    "bought": {"any": True, "days": 3, "where": "amount > 0"},
}


def raw_study(units, orders, **more):
    log = {"source": orders, "at": "at", "before": BEFORE, "after": AFTER}
    return (
        study(
            units,
            "arm",
            "control",
            [*AFTER],
            BEFORE,
            unit_id="id",
            assigned_at="sent_at",
            events=[log],
        )
        | more
    )


def with_pandas(units, orders):
    rows = []
    for unit in units.itertuples():
        own = orders[orders.id == unit.id].assign(
            days=lambda log, unit=unit: (log["at"] - unit.sent_at) / DAY
        )
        past = own[own.days < 0]
        week, later = past[past.days >= -7], own[(own.days >= 0) & (own.days < 3)]
        before = (
            week.amount.sum(),
            (week.kind == "sale").sum(),
            past.amount.mean(),
            past.amount[past.days >= -1].min(),
        )
        before += past.amount.max(), past.kind.nunique(), -past.days.max(), -past.days.min()
        rows.append([*before, later.amount.sum(), (later.amount > 0).any()])
    return pd.DataFrame(rows, columns=[*BEFORE, *AFTER]).astype(float)


def assignments(count=4):
    arms = np.resize(["control", "treated"], count)
    return pd.DataFrame(
        {"id": range(count), "arm": arms, "sent_at": START + np.arange(count) % 4 * DAY / 2}
    )


def log_of(events):
    """From the unit, days and microseconds from its assignment, the amount and the kind."""
    table = pd.DataFrame(events, columns=["id", "days", "microseconds", "amount", "kind"])
    at = (
        START
        + table.id % 4 * DAY / 2
        + table.days * DAY
        + pd.to_timedelta(table.microseconds, "us")
    )
    return table.assign(at=at).astype({"amount": float, "kind": "string"})[
        ["id", "at", "amount", "kind"]
    ]


EVENT = st.tuples(
    st.integers(0, 5),
    st.sampled_from([-30, -7, -1, -0.25, 0, 0.25, 3, 9]),
    st.sampled_from([-1, 0, 0, 1]),
    st.sampled_from([None, -5, 0, 2.5, 40]),
    st.sampled_from([None, "sale", "return"]),
)


def test_event_columns_equal_pandas_and_no_feature_sees_the_future(tmp_path):
    units, file = assignments(), tmp_path / "orders.parquet"
    log_of([(0, 0.25, 1, 1, "sale")]).to_parquet(file)
    built = replay.build(raw_study(units, file), tmp_path, "+stg_uplift__joined")
    built.database.execute("set enable_external_file_cache = false")

    def columns(orders):
        orders.to_parquet(file)
        return built.query(f"from ({built.sql['stg_uplift__joined']}) order by id")[
            [*BEFORE, *AFTER]
        ].astype(float)

    @settings(max_examples=40, deadline=None, database=None)
    @given(st.lists(EVENT, min_size=1, max_size=40))
    def check(events):
        found = columns(log_of(events))
        pd.testing.assert_frame_equal(found, with_pandas(units, log_of(events)), rtol=0, atol=1e-9)
        changed = [(*e[:3], 999, "other") if (e[1], e[2]) >= (0, 0) else e for e in events[::-1]]
        pd.testing.assert_frame_equal(columns(log_of(changed))[[*BEFORE]], found[[*BEFORE]])

    check()


def built_from(folder, units, orders, select="+int_uplift__input_findings", **more):
    units.to_csv(folder / "units.csv", index=False)
    orders.to_csv(folder / "orders.csv", index=False, sep=";", decimal=",")
    return replay.build(
        raw_study(folder / "units.csv", folder / "orders.csv", **more), folder, select
    )


def test_what_a_real_log_holds_is_counted_or_left_out(tmp_path):
    units = assignments(100).assign(id=lambda table: table.id.map("{:04d}".format))
    units.loc[99, "sent_at"] = START + 8 * DAY
    again = units[:2].assign(sent_at=START + DAY, arm=["CONTROL", "control"])
    events = [(0, -1, 0, 1234.5, "sale"), (0, 0, 0, 7.25, "sale"), (500, 9, 0, 1, "sale")]
    orders = log_of(events).assign(at=lambda log: log["at"].dt.strftime("%d.%m.%Y"))
    pd.DataFrame({"ID": range(90), "Region": "north"}).to_parquet(tmp_path / "customers.parquet")
    more = {"join": tmp_path / "customers.parquet", "features": [*BEFORE, "region"]}
    built = built_from(
        tmp_path,
        pd.concat([again, units]),
        orders,
        "+uplift__row_counts +stg_uplift__side_findings",
        **more,
    )
    counts = built.table("uplift__row_counts").groupby("reason").n.sum().to_dict()
    assert counts == {"used": 98, "logged again": 1, "in several arms": 2, "window not closed": 1}
    first = built.query(
        "from int_uplift__accounted_rows where unit_id = '0000' and reason = 'used'"
    ).iloc[0]
    assert [first.f0, first.f6, first.y0, first.f8] == [1234.5, 1, 7.25, "north"]
    notes = built.table("stg_uplift__side_findings")
    assert not notes.stops.any()
    for words in (
        "1 are of other units",
        "1 are on the day of assignment",
        "for 92 of the 102 units",
    ):
        assert words in " ".join(notes.message)


def test_zones_are_compared_as_instants_and_what_cannot_be_known_stops(tmp_path):
    units = assignments(40).assign(signed_up="2024-03-11")
    units = pd.concat([units, units[:10].assign(arm="other")])
    events = [(0, -1 / 48, 0, 5, "sale"), (0, 1 / 48, 0, 7, "sale"), (0, 9, 0, 1, "sale")]
    orders = log_of(events).assign(
        at=lambda log: log["at"].dt.tz_localize("Asia/Tokyo").dt.tz_convert("US/Pacific")
    )
    built = built_from(tmp_path, units, orders, "+stg_uplift__joined", time_zone="Asia/Tokyo")
    assert built.query("select spend, revenue from stg_uplift__joined where id = '0'").iloc[
        0
    ].tolist() == [5, 7]

    pd.DataFrame({"id": [*range(40), 3], "region": "north"}).to_csv(
        tmp_path / "customers.csv", index=False
    )
    more = {"join": tmp_path / "customers.csv", "features": ["recency", "region", "signed_up"]}
    orders = orders.assign(amount=["5", "n/k", "7"])
    built = built_from(
        tmp_path, units, orders, "+int_uplift__input_findings +int_uplift__design_findings", **more
    )
    found = " ".join(
        [
            *built.table("int_uplift__input_findings").message,
            *built.table("int_uplift__design_findings").message,
        ]
    )
    for words in (
        "state a zone",
        "several rows for the unit '3'",
        "10 of 40 units are logged in more than one arm",
        "in row 3, column 'amount' holds 'n/k'",
        "'signed_up' is later than assigned_at",
    ):
        assert words in found


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outcomes": ["bought"], "features": ["revenue"]}, "'revenue' comes from events after"),
        ({"derive": {"a": "Revenue * 2", "b": "a + 1"}, "features": ["b"]}, "through 'revenue'"),
        ({"assigned_at": None}, "events need assigned_at"),
        (
            {"events": [{"source": "o.csv", "at": "at", "after": {"revenue": {"sum": "a"}}}]},
            "needs `days`",
        ),
        (
            {"events": [{"source": "o.csv", "at": "at", "before": {"x": {"summ": "a"}}}]},
            "Did you mean 'sum'",
        ),
    ],
)
def test_a_study_that_would_leak_or_is_unclear_is_refused(change, message, tmp_path):
    with pytest.raises(StudyError, match=message):
        parse_study(raw_study("a.csv", "o.csv", **change), tmp_path)

"""New rows as a spreadsheet returns them, as DataFrames, and with dates that have moved on."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import upliftdb
from studies import study
from upliftdb import StudyError

FEATURES = ["store", "member", "optin", "last_order", "history"]
END = pd.Timestamp("2024-10-01")


def customers(rows=1500):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"{number:06}" for number in range(rows)],
            "store": rng.choice(["001", "010", "120"], rows),
            "member": rng.integers(0, 2, rows),
            "optin": rng.choice(["Yes", "No", "Unknown"], rows),
            "last_order": END - pd.to_timedelta(rng.integers(0, 300, rows), "D"),
            "history": rng.integers(100, 3000, rows),
        }
    )


def settings(source="unused.csv"):
    more = {"unit_id": "id", "categorical": ["store"], "learners": ["t"]}
    return study(source, "arm", "control", ["y"], FEATURES, economics={"contact_cost": 2}, **more)


@pytest.fixture(scope="module")
def trained(once):
    """Trained on a frame whose unused columns have types that no file format has."""

    def train(folder):
        table, rng = customers(), np.random.default_rng(1)
        effect = 1.0 * (table.store == "001") + table.member + (table.optin == "Yes")
        effect += (END - table.last_order).dt.days / 200 + table.history / 3000
        is_treated = rng.random(len(table)) < 0.5
        table = table.assign(
            arm=np.where(is_treated, "coupon", "control"),
            y=is_treated * effect + rng.normal(size=len(table)),
            band=pd.cut(table.history, 3),
            anything=[{"a": 1}, 2j, None] * 500,
        )
        upliftdb.run(settings(table), folder)
        clean = upliftdb.score(settings(), customers(), out=folder, salt="May")
        clean.to_parquet(folder / "clean.parquet")

    return once("spreadsheet", train)


def scores(trained, rows, folder=None, source="unused.csv", **options):
    if folder:
        rows.to_csv(folder / "new.csv", index=False)
        rows = folder / "new.csv"
    return upliftdb.score(settings(source), rows, out=trained, salt="May", **options)


def assert_as_clean(found, trained, rows=slice(None)):
    clean = pd.read_parquet(trained / "clean.parquet")[rows].reset_index(drop=True)
    assert 0.2 < (clean.best_arm == "coupon").mean() < 0.9
    columns = ["unit_id", "best_arm", "send_arm", "uplift"]
    pd.testing.assert_frame_equal(found[columns].reset_index(drop=True), clean[columns])


def test_a_file_that_a_spreadsheet_has_changed_scores_like_the_clean_one(trained, tmp_path):
    table = customers()
    table = table.assign(
        id=table.id.astype(float),
        store=table.store.astype(int),
        member=table.member.map({0: "no", 1: "yes"}),
        optin=table.optin.replace({"Yes": "TRUE", "No": "FALSE"}),
        last_order=(table.last_order - pd.Timestamp("1899-12-30")).dt.days,
    ).astype(object)
    table.loc[7, ["id", "store"]] = customers().loc[7, ["id", "store"]]
    table.loc[len(table)] = ["Total", None, None, None, None, table.history.sum()]
    assert_as_clean(scores(trained, table, tmp_path), trained)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(id=[f"{1.23e11 + n * 1e6:.5E}" for n in t.index]), "saved as numbers"),
        (
            lambda t: t[t.last_order.dt.day < 13].assign(
                last_order=t.last_order.dt.strftime("%m/%d/%Y")
            ),
            "day or month first. Set --date-order",
        ),
        (
            lambda t: pd.concat([t, t[:1].assign(id="Everybody", history=t.history.sum())]),
            "Row 1502 looks like a total",
        ),
        (
            lambda t: t[t.last_order < "2024-04-01"].assign(
                last_order=t.last_order + pd.Timedelta(days=365)
            ),
            "dates in 'last_order' run .* set source.as_of",
        ),
    ],
)
def test_what_cannot_be_restored_is_refused(trained, tmp_path, change, message):
    with pytest.raises(StudyError, match=message):
        scores(trained, change(customers()), tmp_path)


def test_dates_that_have_moved_on_change_nothing(trained):
    later = customers().assign(last_order=lambda t: t.last_order + pd.Timedelta(days=366))
    later.index += 10
    with pytest.warns(UserWarning, match="moved on by 366 days"):
        found = scores(trained, later)
    assert found.index.equals(later.index)
    assert_as_clean(found, trained)

    dated = {"path": "unused.csv", "as_of": "2024-10-01"}
    with pytest.warns(UserWarning):
        found = scores(trained, pl.from_pandas(later[:40]), source=dated, as_of=date(2025, 10, 2))
    assert_as_clean(found.to_pandas(), trained, slice(40))


def test_a_list_that_is_replaced_is_kept(trained, tmp_path):
    (tmp_path / "send.csv").write_text("last week's draws")
    with pytest.warns(UserWarning, match="kept as"):
        found = scores(trained, pa.table(customers()[:40]), to=tmp_path / "send.csv")
    assert isinstance(found, pa.Table) and len(pd.read_csv(tmp_path / "send.csv")) == 40
    [kept] = tmp_path.glob(f"send.{date.today()}_*.csv")
    assert kept.read_text() == "last week's draws"

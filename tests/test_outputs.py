"""The contract of the published tables, and what reads them."""

import re
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from studies import ROOT


@pytest.mark.parametrize("name", ["hillstrom", "cps", "cookie_cats", "churn"])
def test_public_tables_are_flat_finite_described_and_in_parquet(request, name):
    results = request.getfixturevalue(name)
    columns = results.query(
        "from duckdb_columns() where schema_name = 'main' and table_name like 'uplift%'"
    )
    assert (columns.comment.str.len() > 0).all()
    assert set(columns.data_type) <= {
        "VARCHAR",
        "DOUBLE",
        "INTEGER",
        "BIGINT",
        "BOOLEAN",
        "TIMESTAMP",
    }
    run_id = results.table("runs").run_id.item()
    for table, own in columns.groupby("table_name"):
        doubles = [
            f'isfinite("{c.replace(chr(34), 2 * chr(34))}")'
            for c in own.column_name[own.data_type == "DOUBLE"]
        ]
        checks = " and ".join([f"run_id = '{run_id}'", "study is not null", *doubles])
        n, bad = results.query(
            f"select count(*), count(*) filter (not ({checks})) from {table}"
        ).iloc[0]
        assert bad == 0, table
        assert duckdb.sql(
            f"select count(*) from '{results.folder}/parquet/{table}.parquet'"
        ).fetchall() == [(n,)]


def test_a_duckdb_1_4_client_reads_every_table(hillstrom, tmp_path):
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        tmp_path,
        "duckdb==1.4.*",
    ]
    subprocess.run(install, check=True)
    code = (
        f"import duckdb; c = duckdb.connect({str(hillstrom.database)!r}, read_only=True);"
        "c.execute('set enable_progress_bar = false');"
        f"print(duckdb.__version__, [len(c.sql('from ' + t + ' limit 9').fetchall()) for t in {hillstrom.tables()}],"
        "c.sql('select count(distinct decile) from uplift__scores').fetchall())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.startswith("1.4.") and printed.endswith("[(10,)]\n")


def analysis_sql(name):
    sql = (ROOT / "analyses" / f"{name}.sql").read_text()
    return re.sub(r"\{\{ ref\('uplift', '(uplift__\w+)'\) \}\}", r"\1", sql)


def on_rows(results, name, **tables):
    """Run an analysis on a few given rows, in tables that have the published columns."""
    with duckdb.connect() as database:
        for table, rows in tables.items():
            file = results.folder / f"parquet/uplift__{table}.parquet"
            database.execute(f"create table uplift__{table} as from '{file}' limit 0")
            database.register("given", pd.DataFrame(rows))
            database.execute(f"insert into uplift__{table} by name from given")
        return database.sql(analysis_sql(name)).df()


def test_top_share_gain_has_each_tenth_of_the_champions_curve(hillstrom):
    mens_visits = "outcome == 'visit' and arm == 'Mens E-Mail'"
    gains = hillstrom.query(analysis_sql("top_share_gain")).query(mens_visits)
    curve = hillstrom.table("curves").query(f"{mens_visits} and learner == 'auto'")
    tenths = curve.sort_values("share").iloc[10::10]
    assert list(gains.share) == pytest.approx([n / 10 for n in range(1, 11)])
    assert list(gains.incremental_outcome) == list(tenths.incremental_outcome)
    assert gains.incremental_outcome.iloc[-1] == pytest.approx(0.0766 * 64_000, rel=0.15)


def test_best_offer_by_segment_follows_the_goal(churn):
    best = churn.query(analysis_sql("best_offer_by_segment"))
    best = best.query("outcome == '状態' and feature == '経路'")
    assert len(best) == 4
    assert list(best.level[best.best_arm == "クーポン"]) == ["アプリ"]
    assert (best.uplift < 0).all()


def test_who_is_harmed_lists_harmed_segments_and_sleeping_dogs_only(churn):
    segments = {
        "feature": ["age"] * 3,
        "level": ["young", "middle", "old"],
        "direction": ["positive", "unclear", "negative"],
        "uplift": [0.2, -0.01, -0.3],
    }
    quadrants = {"quadrant": ["persuadable", "sleeping_dog"], "uplift": [0.4, -0.1]}
    harmed = on_rows(churn, "who_is_harmed", segments=segments, quadrants=quadrants)
    assert dict(zip(harmed.who, harmed.uplift, strict=True)) == {
        "age: old": -0.3,
        "predicted sleeping dogs": -0.1,
    }


def test_run_against_run_compares_each_run_with_the_same_studys_last(churn):
    runs = {
        "run_id": ["third", "first", "other", "second"],
        "study": ["a", "a", "b", "a"],
        "started_at": pd.to_datetime(["2024-01-04", "2024-01-01", "2024-01-02", "2024-01-03"]),
        "fingerprint": ["y", "x", "z", "x"],
        "estimate": [1.0, 2.0, 9.0, 2.5],
        "qini": [0.75, 0.25, 9.0, 0.5],
        "profit": [70.0, 100.0, 9.0, 110.0],
    }
    found = on_rows(churn, "run_against_run", runs=runs).set_index("run_id")
    changes = found[["estimate_change", "qini_change", "profit_change", "data_changed"]]
    assert list(changes.index) == ["first", "other", "second", "third"]
    assert changes.loc[["first", "other"]].isna().all(axis=None)
    assert list(changes.loc["second"]) == [0.5, 0.25, 10, False]
    assert list(changes.loc["third"]) == [-1.5, 0.25, -40, True]

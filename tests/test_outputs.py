"""The contract of the published tables, and what reads them."""

import re
import subprocess
import sys

import duckdb
import numpy as np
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
        f"print(duckdb.__version__, [len(c.sql('from ' + t + ' limit 9').fetchall()) for t in {hillstrom.tables()}],"
        "c.sql('select count(distinct decile) from uplift__scores').fetchall())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.startswith("1.4.") and printed.endswith("[(10,)]\n")


def analysis(results, name):
    sql = (ROOT / "analyses" / f"{name}.sql").read_text()
    return results.query(re.sub(r"\{\{ ref\('uplift', '(uplift__\w+)'\) \}\}", r"\1", sql))


def test_the_analyses_answer_their_questions(churn, hillstrom):
    gains = analysis(hillstrom, "top_share_gain").query(
        "outcome == 'visit' and arm == 'Mens E-Mail'"
    )
    assert len(gains) == 10 and gains.incremental_outcome.iloc[-1] == pytest.approx(
        0.0766 * 64_000, rel=0.15
    )
    best = analysis(churn, "best_offer_by_segment").query("outcome == '状態' and feature == '経路'")
    assert best.set_index("level").best_arm.eq("クーポン").to_dict() == {
        level: level == "アプリ" for level in best.level
    }
    assert set(analysis(hillstrom, "who_is_harmed").who) <= {"predicted sleeping dogs"}
    assert np.isnan(analysis(hillstrom, "run_against_run").estimate_change.item())

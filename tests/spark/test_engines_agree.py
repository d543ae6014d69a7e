"""The same studies on DuckDB and on a local Spark session. `make test-spark` runs these."""

import numpy as np
import pandas as pd
import pytest

import upliftdb
from benchmarks.replay import settings_for
from deployed import SALT, assert_same_list, exported
from studies import churn_table, write_churn
from upliftdb import StudyError, cli, on_spark
from upliftdb.engines.spark import session
from upliftdb.engines.spark_catalog import Catalog
from upliftdb.simulate import simulate
from upliftdb.study.file import parse_study, read_settings

# The run's own details, and the hold-back, whose salt comes from an engine's own hash.
OWN = {"run_id", "salt", "send_arm", "assignment_probability"}
NOT_COMPARED = {"uplift__runs", "uplift__timings", "uplift__list_summary"}


def churn(folder):
    table = churn_table(3000)
    table = table.assign(wave=table["世帯"] % 3, stands_for=1 + table["世帯"] % 2)
    rng, ids = np.random.default_rng(0), table["顧客ID"]
    table = table.assign(
        sent_at="2025-03-01 09:00+09:00", opened=(table["施策"] != "なし") & (table.risk < 0.6)
    )
    table.drop(columns="年齢").to_parquet(folder / "rows.parquet")
    table[["顧客ID", "年齢"]].to_parquet(folder / "customers.parquet")
    at = pd.Timestamp("2025-03-01 09:00") + pd.to_timedelta(
        rng.integers(-40 * 4, 9 * 4, 9000) * 6, "h"
    )
    orders = pd.DataFrame(
        {"顧客ID": rng.choice(ids, 9000), "at": at, "paid": rng.integers(0, 90, 9000)}
    )
    orders.to_parquet(folder / "orders.parquet")
    before = {
        "spend": {"sum": "paid", "days": 30, "where": "paid > 5"},
        "recency": {"days_since": "last"},
    }
    after = {"returned": {"any": True, "days": 7}}
    settings = read_settings(write_churn(folder))
    guarded = {"column": "returned", "goal": "decrease", "guardrail": 0.2}
    # Exploration's draws would take different sums from the budget.
    return settings | {
        "source": "rows.parquet",
        "assigned_at": "sent_at",
        "time_zone": "Asia/Tokyo",
        "join": "customers.parquet",
        "events": [{"source": "orders.parquet", "at": "at", "before": before, "after": after}],
        "features": [*settings["features"], *before],
        "outcomes": [settings["outcomes"][0], {"column": "購入金額", "cap": "99%"}, guarded],
        "audience": {},
        "treatment": settings["treatment"] | {"strata": ["wave"], "received": "opened"},
        "weight": "stands_for",
        "where": """ "国" = 'JP' and "a""b" > -2 and "経路" != '"NA"' -- it's "text" """,
        "economics": settings["economics"] | {"budget": 2000},
    }


def confounded(folder):
    table = simulate("nie_wager_d", 2000, 1).drop(columns=[f"x{i}" for i in range(5, 12)])
    table["x4"] = table.x4.map("{:,.2f} €".format).str.replace(".", ",")
    table["day"] = (
        pd.Timestamp("2024-01-01") + pd.to_timedelta(table.unit_id % 90, "D")
    ).dt.strftime("%d %b %Y")
    settings = settings_for(table, design="observational", learners=["t", "forest"])
    table.assign(stands_for=1 + table.unit_id % 3).to_parquet(folder / "rows.parquet")
    return settings | {"source": "rows.parquet", "weight": "stands_for"}


def comparable(table):
    table = table.replace({"status": {"held_back": "send"}})
    # Each engine has its own words for where the rows came from.
    table = (
        table[~table.check_name.isin(["source", "join", "events"])]
        if "check_name" in table
        else table
    )
    table = table.drop(columns=OWN & set(table)).dropna(axis=1, how="all")
    table = table.astype(dict.fromkeys(table.select_dtypes(["number", "bool"]), float))
    return table.loc[
        table.round(dict.fromkeys(table.select_dtypes(float), 6)).sort_values(list(table)).index
    ].reset_index(drop=True)


@pytest.mark.parametrize("make", [churn, confounded])
def test_every_public_table_agrees(make, tmp_path):
    study = parse_study(make(tmp_path) | {"name": make.__name__}, tmp_path)
    local = upliftdb.run(study, tmp_path / "duckdb")
    results, schema = on_spark.run(study, tmp_path / "spark")
    assert results.table("runs").run_id.item() in (results.folder / "report.html").read_text()
    for name in sorted(set(local.tables()) - NOT_COMPARED):
        expected, found = (
            local.table(name),
            session(tmp_path).table(f"{schema}.{name}").toArrow().to_pandas(),
        )
        assert len(found) == len(expected), name
        for column in expected.select_dtypes("datetime"):
            found[column] = found[column].dt.tz_localize(None)
        if len(expected):
            found = found.astype(expected.dtypes.to_dict())
            pd.testing.assert_frame_equal(
                comparable(found), comparable(expected), rtol=1e-9, atol=1e-9, obj=name
            )

    broken = study.model_copy(update={"where": "no_such_column > 0"})
    with pytest.raises(StudyError, match="no_such_column"):
        on_spark.run(broken, tmp_path / "spark")
    run_ids = session(tmp_path).sql(f"select distinct run_id from {schema}.uplift__units")
    assert [row.run_id for row in run_ids.collect()] == results.table("runs").run_id.tolist()


def test_a_failed_switch_puts_every_table_back(tmp_path):
    spark = session(tmp_path)
    catalog, names = Catalog.of(spark, "switch"), ["uplift__a", "uplift__b"]

    def fill(schema, value):
        for name in names:
            spark.sql(f"create table {schema}.{name} using parquet as select {value} as value")
        return schema

    def shown():
        return [spark.table(f"{catalog.schema}.{name}").first().value for name in names]

    fill(catalog.schema, 0)
    for value in (1, 2):
        schema = fill(catalog.spare(), value)
        with (
            pytest.raises(Exception, match="uplift__c"),
            catalog.switched(schema, [*names, "uplift__c"]),
        ):
            pass
        assert shown() == [value - 1] * 2
        with catalog.switched(schema, names):
            pass
        assert shown() == [value] * 2


def test_scoring_and_the_exported_query_give_duckdbs_list(awkward, tmp_path):
    new, to = awkward.folder / "new.parquet", tmp_path / "list.parquet"
    scored, spark = pd.read_parquet(awkward.folder / "scored.parquet"), session(tmp_path)
    words = ["score", awkward.folder / "study.yml", new, "--out", awkward.folder, "--to", to]
    assert cli.main([*map(str, words), "--salt", SALT, "--engine", "spark"]) == 0
    assert_same_list(pd.read_parquet(to).drop(columns="scored_at"), scored)
    assert spark.table("uplift_test.uplift__scored").count() == len(scored)

    spark.read.parquet(str(new)).createOrReplaceTempView("customers")
    # The exported query must not depend on our own settings.
    spark.conf.set("spark.sql.variable.substitute", "true")
    found = spark.sql(exported(awkward, "spark")).toArrow().to_pandas()
    assert_same_list(found.rename(columns=lambda name: name.replace("$_{", "${")), scored)

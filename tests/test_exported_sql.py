"""`uplift sql` gives the list that `uplift score` does."""

import duckdb
import jinja2
import numpy as np
import pandas as pd
import pytest
import sqlglot

import upliftdb
from deployed import ARMS, SALT, assert_same_list, exported
from studies import CHURN_ARMS, churn_table
from upliftdb import StudyError, cli
from upliftdb.deploy.dialects import DIALECTS
from upliftdb.study.file import read_settings


def run(query, rows):
    with duckdb.connect() as database:
        database.register("customers", rows)
        return database.sql(query).df()


def test_duckdb_gives_the_same_list_also_once_the_dates_have_moved_on(awkward):
    rows, scored = (pd.read_parquet(awkward.folder / f"{n}.parquet") for n in ("new", "scored"))
    assert scored.status.nunique() == 6 and set(scored.best_arm) == set(ARMS)
    query = exported(awkward, "duckdb")
    assert_same_list(run(query, rows), scored)

    later = rows.assign(**{"Last Order": rows["Last Order"] + pd.Timedelta(days=200)})
    assert_same_list(run(query, later), scored)
    assert set(run(query, later[:50]).status) <= {"outside_study", "ineligible"}


@pytest.mark.parametrize("dialect", sorted(set(DIALECTS) - {"duckdb", "postgres", "spark"}))
def test_the_other_dialects_parse_and_keep_the_users_text(awkward, dialect):
    tree = sqlglot.parse_one(exported(awkward, dialect), dialect)
    texts = {each.name for each in tree.find_all(sqlglot.exp.Literal)}
    assert {*ARMS, "it's -- {% x %}", "back\\slash"} <= texts
    assert [name.lower() for name in tree.named_selects[:2]] == ["unit_id", f"uplift_{ARMS[2]}"]


def test_a_dbt_model_renders_to_the_same_query(awkward, capsysbinary):
    words = ["sql", str(awkward.folder / "study.yml"), "--out", str(awkward.folder), "--salt", SALT]
    assert cli.main([*words, "--dialect", "duckdb", "--from", "weekly", "--dbt"]) == 0
    model = jinja2.Template(capsysbinary.readouterr().out.decode())
    query = model.render(ref={"weekly": "customers"}.get, config=lambda **_: "")
    found = run(query, pd.read_parquet(awkward.folder / "new.parquet"))
    assert_same_list(found, pd.read_parquet(awkward.folder / "scored.parquet"))


def test_a_budget_becomes_a_cut_off_and_clusters_stay_whole(churn):
    query = exported(churn, "duckdb")
    assert "The budget of 9,000 has become a cut-off" in query
    rows = churn_table().dropna(subset="施策")
    found = run(query, rows).assign(cost=lambda table: table.best_arm.map(CHURN_ARMS))
    audience = churn.table("audience")
    assert found.cost.sum() == pytest.approx(audience.expected_cost.sum(), rel=0.02)
    paired = found.merge(audience, on="unit_id")
    assert np.mean(paired.best_arm_x == paired.best_arm_y) > 0.99
    assert paired.groupby("cluster").send_arm_x.nunique().max() == 1


def test_a_bad_request_is_refused(awkward):
    file = awkward.folder / "study.yml"
    with pytest.raises(StudyError, match="no dialect 'oracle'"):
        upliftdb.sql(file, "oracle", "customers", awkward.folder)
    settings = read_settings(file)
    settings["economics"]["budget"] = 100
    with pytest.raises(StudyError, match="budget has changed"):
        upliftdb.sql(settings, "duckdb", "customers", awkward.folder)

"""A built study's own SQL and Python steps, run again on other rows without dbt's overhead."""

import json
from dataclasses import asdict
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from upliftdb.engines import dbt_runner
from upliftdb.engines.database import attach
from upliftdb.engines.graph import Graph
from upliftdb.steps import STEPS
from upliftdb.steps.relations import DuckDBRelation
from upliftdb.study.file import parse_study


def settings_for(table, **more):
    """A study of a simulated table."""
    reserved = {"unit_id", "arm", "y", "is_test", "cluster"}
    features = [name for name in table if name not in reserved and not name.startswith("true_")]
    return {
        "name": "simulated",
        "source": table,
        "unit_id": "unit_id",
        "treatment": {"column": "arm", "control": "control"},
        "outcomes": ["y"],
        "features": features,
        **({"cluster": "cluster"} if "cluster" in table else {}),
        **more,
    }


def build(settings, folder, select="tag:uplift_train"):
    """Build some of a study's models with dbt, and keep what a Replay needs in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "build.duckdb").unlink(missing_ok=True)
    if isinstance(settings["source"], pd.DataFrame):
        settings["source"].to_parquet(folder / "source.parquet")
        settings = settings | {"source": folder.resolve() / "source.parquet"}
    study = parse_study(settings, Path.cwd())
    results = dbt_runner.build(select, study, folder.resolve() / "build.duckdb")
    dbt_runner.raise_failure([r for r in results if r.node.name != "checks_pass"])
    models = [r.node for r in results if r.node.resource_type == "model" and r.status == "success"]
    sql = {m.name: m.compiled_code for m in models if m.config.materialized != "view"}
    (folder / "graph.json").write_text(json.dumps([asdict(Graph.of(models)), sql]))
    return Replay(folder)


class Replay:
    def __init__(self, folder):
        graph, self.sql = json.loads((folder / "graph.json").read_text())
        self.graph = Graph(**graph)
        self.database = duckdb.connect()
        attach(self.database, folder / "build.duckdb", "stored", read_only=True)
        self.database.execute("attach ':memory:' as build; copy from database stored to build")
        self.database.execute("detach stored; use build; set search_path = 'main,main__work'")
        self.database.execute("set enable_progress_bar = false")
        self.stale = set()
        if source := self.graph.relations.get("stg_uplift__source"):
            self.database.execute(f"create temp table loaded as from {source}; drop view {source}")
            self._store("stg_uplift__source", "from loaded")

    def query(self, sql):
        return self.database.sql(sql).df()

    def put(self, model, rows):
        """Give a model other rows, from a DataFrame or a query; all that follows it goes stale."""
        self._store(model, rows)
        self.stale = (self.stale | self.graph.after(model)) - {model}

    def put_source(self, table, model="stg_uplift__source"):
        """Other rows of the same kind. Bands and one-hot columns stay those of the first rows."""
        numbers = np.arange(len(table)) + 1
        table = table.assign(
            _uplift_row=numbers, _uplift_line=numbers, _uplift_decimal=".", _uplift_note="Replayed."
        )
        self.put(model, table[list(self.query(f"from {model} limit 0"))])

    def set_value(self, value):
        """The worth of one unit of the outcome. What was fitted stays."""
        self.table("int_uplift__terms")
        self.put(
            "int_uplift__terms",
            f"select * replace ({value}::double as value_factor) from int_uplift__terms",
        )

    def set_seed(self, old, new):
        """The seed of the split, the folds and the learners."""
        rows = self.sql["stg_uplift__rows"]
        self.sql["stg_uplift__rows"] = rows.replace(f"md5('{old}", f"md5('{new}")
        patched = f"json_merge_patch(plan, '{json.dumps({'seed': new})}')::varchar as plan"
        self.put("stg_uplift__study", f"select * replace ({patched}) from stg_uplift__study")
        self.stale -= {"stg_uplift__loaded", "stg_uplift__source", "stg_uplift__columns"}

    def table(self, model):
        self._refresh(model)
        return self.query(f"from {model}")

    def _refresh(self, model):
        if model not in self.stale:
            return
        for ref in self.graph.refs[model]:
            self._refresh(ref)
        if model in STEPS:
            self._store(model, self.graph.run_step(model, self._open))
        elif model in self.sql:
            self._store(model, self.sql[model])
        self.stale.discard(model)

    def _open(self, relation):
        return DuckDBRelation(self.database, f"from {relation}")

    def _store(self, model, rows):
        if not isinstance(rows, str):
            self.database.register("new_rows", rows)
            rows = "from new_rows"
        self.database.execute(f"create or replace table {self.graph.relations[model]} as {rows}")

    def put_rankings(self, rows):
        """Evaluate scores made elsewhere, with each value of `outcome_id` as a study of its own.

        `rows` has given_arm (0 or 1), y and score_0, and may have the other columns of
        int_uplift__predictions. Outcomes are named by their ids.
        """
        defaults = {
            "outcome_id": 0,
            "arm_id": 1,
            "is_test": True,
            "step": 1,
            "weight": 1.0,
            "stratum_id": 0,
            "mu_control": 0.0,
            "mu_treated": 0.0,
        }
        rows = pd.DataFrame(
            defaults
            | {"row_id": np.arange(len(rows)), "draw": 0.0}
            | dict(rows.reset_index(drop=True))
        )
        self.database.register("rankings", rows)
        self.put(
            "int_uplift__comparisons",
            """select * exclude (id, is_bit) replace (id as outcome_id, id::text as outcome, is_bit as is_binary)
            from (from int_uplift__comparisons limit 1),
                (select outcome_id as id, bool_and(y in (0, 1)) as is_bit from rankings group by 1)""",
        )
        self.put(
            "int_uplift__predictions",
            "(from int_uplift__predictions limit 0) union all by name from rankings",
        )
        self.put(
            "int_uplift__shares",
            """select outcome_id, is_test, 0 as stratum_id, given_arm,
                sum(weight) / sum(sum(weight)) over (partition by outcome_id, is_test) as share
            from rankings group by outcome_id, is_test, given_arm""",
        )
        self.put(
            "int_uplift__outcome_totals",
            """select outcome_id, given_arm, count(*) as n, sum(weight) as size, sum(weight * y) as total
            from rankings group by all""",
        )
        kept = {
            "outcome_totals",
            "comparisons",
            "predictions",
            "shares",
            "propensities",
            "pairs",
            "assignment",
        }
        self.stale -= {f"int_uplift__{name}" for name in kept} | {"uplift__support"}

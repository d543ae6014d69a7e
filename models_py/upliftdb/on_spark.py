"""A run, and a scoring, whose rows stay in Spark. The report and the model come back as files."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from upliftdb import scoring
from upliftdb.engines import spark as engine
from upliftdb.engines.database import connect, memory_limit
from upliftdb.engines.spark_catalog import Catalog
from upliftdb.engines.workspace import workspace
from upliftdb.errors import StudyError
from upliftdb.pipeline import output_folder
from upliftdb.progress import Progress
from upliftdb.results import store
from upliftdb.results.migrations import in_current_format
from upliftdb.results.publishing import publish, refuse_to_overwrite
from upliftdb.results.reader import PREFIX, Results
from upliftdb.scoring import Folder
from upliftdb.study.schema import Study


def run(study: Study, out: Folder = None, progress: Progress | None = None) -> tuple[Results, str]:
    """The results, without the tables of units, and the schema in Spark that has every table."""
    study, folder = _on_tables(study), output_folder(study, out)
    refuse_to_overwrite(folder, [])
    with workspace(folder) as scratch:
        spark = engine.session(folder)
        catalog = Catalog.of(spark, study.name)
        schema = catalog.spare()
        if catalog.has("uplift__runs"):
            spark.table(f"{catalog.schema}.uplift__runs").write.saveAsTable(
                f"{schema}.uplift__runs"
            )
        nodes = engine.build(spark, "uplift_train", study, schema, scratch, progress)
        models = [each.node for each in nodes if each.node.resource_type == "model"]
        if progress:
            progress("publish")
        _download(spark, models, schema, scratch / "build.duckdb")
        with catalog.switched(schema, [m.name for m in models if m.name.startswith(PREFIX)]):
            kept = publish(scratch / "build.duckdb", nodes, folder, memory_limit())
    return Results(folder, kept_list=kept), catalog.schema


def score(study: Study, to: Path | None, out: Folder = None) -> tuple[scoring.Scored, str]:
    """`study` is from `scoring.for_scoring`. Gives a summary, and the table that has the list."""
    results = scoring.stored_results(study, out)
    file = scoring.checked_target(study, to, out)
    study = _on_tables(study, "score")
    with workspace(results.parent) as scratch:
        spark = engine.session(results.parent)
        catalog = Catalog.of(spark, study.name)
        schema = catalog.emptied("scoring")
        with connect(in_current_format(results, scratch), read_only=True) as database:
            for tag, model in store.MODEL_TABLES.items():
                rows = database.table(f"{store.WORK}.{tag}").to_arrow_table()
                spark.createDataFrame(rows).write.saveAsTable(f"{schema}__work.{model}")
        engine.build(spark, "uplift_score", study, schema, scratch)
        tables = f"{schema}.uplift__scored", f"{schema}.uplift__drift", f"{schema}__work"
        scored = scoring.summary(lambda sql: spark.sql(sql).toArrow().to_pylist(), *tables)
        if file:
            kept = scoring.write_list(engine.without_zones(spark.table(tables[0]).toArrow()), file)
            scored = replace(scored, file=file, kept_list=kept)
        for name in ("uplift__scored", "uplift__drift"):
            spark.table(f"{schema}.{name}").write.saveAsTable(
                f"{catalog.schema}.{name}", mode="overwrite"
            )
        catalog.drop(schema)
    return scored, f"{catalog.schema}.uplift__scored"


def _on_tables(study: Study, key: str = "source") -> Study:
    if not study.unit_id:
        raise StudyError("On Spark a study needs unit_id, since rows there have no order.")
    tables = {
        key: engine.as_table(getattr(study, key)),
        "join": [engine.as_table(each) for each in study.join],
        "events": [
            log.model_copy(update={"source": engine.as_table(log.source)}) for log in study.events
        ],
        "rounds": study.rounds and engine.as_table(study.rounds),
    }
    return study.model_copy(update=tables)


def _download(spark: Any, models: list[Any], schema: str, file: Path) -> None:
    """The summaries and the model, as a DuckDB build would hold them."""
    this_run = f"run_id in (select run_id from {schema}.uplift__naive)"
    with connect(file) as database:
        database.execute(f"create schema {store.WORK}")
        for model in models:
            is_summary = model.name.startswith(PREFIX) and model.name not in store.UNIT_TABLES
            if is_summary or model.name in store.MODEL_TABLES.values():
                kept = {
                    "uplift__runs": this_run,
                    "int_uplift__fitted": "part not in ('champions', 'steps')",
                }
                query = f"select * from {model.relation_name} where {kept.get(model.name, 'true')}"
                rows = engine.without_zones(spark.sql(query).toArrow())
                database.from_arrow(rows).create(f"{store.schema_of(model.name)}.{model.name}")

"""dbt models on Spark. dbt-spark's session method runs no Python models, so they run between selections."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa

from upliftdb.engines import dbt_runner
from upliftdb.engines.graph import Graph
from upliftdb.errors import StudyError, raise_findings
from upliftdb.loading.files import refuse_versioned
from upliftdb.loading.header import Wanted
from upliftdb.progress import Progress, tell, told_to
from upliftdb.steps import STEPS
from upliftdb.steps.relations import Transform
from upliftdb.study.schema import Study
from upliftdb.study.sections import Source

_FINDINGS = ("int_uplift__input_findings", "uplift__checks")


@dataclass(frozen=True)
class SparkRelation:
    frame: Any

    @property
    def schema(self) -> pa.Schema:
        return self.frame.limit(0).toArrow().schema

    def table(self, columns: Sequence[str] = ()) -> pa.Table:
        return self.frame.select(list(columns) or "*").toArrow()

    def map(self, transform: Transform, schema: pa.Schema) -> Any:
        from pyspark.sql.pandas.types import from_arrow_schema

        def on_executor(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            # Spark already gives each core a task.
            os.environ["OMP_NUM_THREADS"] = "1"
            for batch in batches:
                yield from transform(batch)

        return self.frame.mapInArrow(on_executor, from_arrow_schema(schema))

    def neighbour_columns(self, name: str) -> list[str]:
        return list(self._neighbour(name).columns)

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def store(self, name: str, rows: pa.RecordBatchReader) -> None:
        self.frame.sparkSession.createDataFrame(rows.read_all()).write.saveAsTable(
            name, mode="overwrite"
        )

    def _neighbour(self, name: str) -> Any:
        from pyspark.errors import AnalysisException

        try:
            return self.frame.sparkSession.sql(f"select * from {name}")
        except AnalysisException as error:
            raise StudyError(f"Spark cannot read {name}: {str(error).splitlines()[0]}") from None

    def load_neighbour(self, name: str, wanted: Wanted) -> Any:
        from pyspark.sql import functions

        source = self._neighbour(name)
        positions = wanted.locate(source.columns, name)
        row = functions.monotonically_increasing_id() + 1
        return source.select(
            *(source[position].alias(column) for column, position in positions.items()),
            row.alias("_uplift_row"),
            row.alias("_uplift_line"),
            functions.lit(".").alias("_uplift_decimal"),
            functions.lit(f"Read the rows of {name}.").alias("_uplift_note"),
        )


def build(
    spark: Any, tag: str, study: Study, schema: str, scratch: Path, progress: Progress | None = None
) -> list[Any]:
    """Build the models with a tag in `schema`, and give the result of each."""
    env, place = {"DBT_TARGET": "spark", "UPLIFT_SCHEMA": schema}, scratch / "spark"
    parsed = dbt_runner.invoke(["parse", "--quiet"], study, place, env=env).result.nodes.values()
    nodes = {node.name: node for node in parsed if node.resource_type == "model"}
    graph, done, skipped = Graph.of(parsed), [], dbt_runner.skipped_tags(study)
    for stage in graph.stages(
        [name for name, node in nodes.items() if tag in node.tags and not skipped & set(node.tags)]
    ):
        if stage[0] in STEPS:
            started = time.monotonic()
            _run_step(spark, graph, stage[0], progress)
            seconds = time.monotonic() - started
            done.append(SimpleNamespace(node=nodes[stage[0]], execution_time=seconds))
            continue
        results = dbt_runner.build(" ".join(stage), study, place, progress, env)
        for node in (r.node for r in results if r.status == "success"):
            if node.name in _FINDINGS:
                raise_findings(spark.table(node.relation_name).toArrow().to_pylist())
        dbt_runner.raise_failure(results)
        done += results
    return done


def session(folder: Path) -> Any:
    """The session that spark-submit or the caller set up; else a local one, kept in `folder`."""
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise StudyError("The Spark engine needs: pip install 'upliftdb[spark]'") from None
    builder = SparkSession.builder.enableHiveSupport().config("spark.sql.session.timeZone", "UTC")
    # Its search for implied filters grows exponentially with a query's renamed columns.
    builder = builder.config("spark.sql.constraintPropagation.enabled", "false")
    # Otherwise Spark fills in ${...} inside the names of users' columns and arms.
    builder = builder.config("spark.sql.variable.substitute", "false")
    if not (SparkSession.getActiveSession() or "PYSPARK_GATEWAY_PORT" in os.environ):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        metastore = f"jdbc:derby:;databaseName={folder / 'metastore'};create=true"
        local = {
            "spark.master": os.environ.get("MASTER", "local[*]"),
            "spark.driver.host": "127.0.0.1",
            "spark.driver.memory": "4g",
            "spark.driver.extraJavaOptions": f"-Dderby.stream.error.file={os.devnull}",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.sql.shuffle.partitions": os.cpu_count(),
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
            "spark.hadoop.javax.jdo.option.ConnectionURL": metastore,
        }
        builder = builder.config(map=local)
    return builder.getOrCreate()


def as_table(source: Source) -> Source:
    if not (source.path or source.database):
        return source
    path = source.path
    if not (isinstance(path, Path) and (path.is_dir() or path.suffix == ".parquet")):
        raise StudyError("On Spark the source is {table: NAME}, or a Parquet file or folder.")
    refuse_versioned(path)
    table = "parquet.`" + str(path).replace("`", "``") + "`"
    return source.model_copy(update={"path": None, "table": table})


def without_zones(rows: pa.Table) -> pa.Table:
    """Spark gives its times in UTC."""
    fields = [
        f.with_type(pa.timestamp("us")) if pa.types.is_timestamp(f.type) else f for f in rows.schema
    ]
    return rows.cast(pa.schema(fields))


def _run_step(spark: Any, graph: Graph, model: str, progress: Progress | None) -> None:
    with told_to(progress):
        tell(model)
        rows = graph.run_step(model, lambda relation: SparkRelation(spark.table(relation)))
    frame = spark.createDataFrame(rows) if isinstance(rows, pa.Table) else rows
    frame.write.saveAsTable(graph.relations[model], format="parquet", mode="overwrite")

"""What a step may do with a table, and how DuckDB does it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from upliftdb.engines.database import literal, quote
from upliftdb.errors import StudyError
from upliftdb.learners.parallel import ahead
from upliftdb.learners.serialisation import from_json
from upliftdb.loading import load
from upliftdb.loading.header import Wanted
from upliftdb.loading.stored import open_batches

Transform = Callable[[pa.RecordBatch], Iterator[pa.RecordBatch]]
_CELLS_A_BATCH = 2_000_000


class Relation(Protocol):
    @property
    def schema(self) -> pa.Schema: ...

    def table(self, columns: Sequence[str] = ()) -> pa.Table:
        """All of it, in memory."""

    def map(self, transform: Transform, schema: pa.Schema) -> Any:
        """A step's result, made batch by batch."""

    def load_neighbour(self, name: str, wanted: Wanted) -> Any:
        """A step's result: another table of the same engine, as the loader would give it."""

    def neighbour_columns(self, name: str) -> list[str]: ...

    def quote(self, name: str) -> str: ...

    def store(self, name: str, rows: pa.RecordBatchReader) -> None:
        """Make a table beside the step's own result."""


@dataclass(frozen=True)
class DuckDBRelation:
    """Reads on cursors of its own, since dbt's is busy writing the step's result."""

    session: Any
    sql: str

    @property
    def schema(self) -> pa.Schema:
        return self._query().limit(0).to_arrow_table().schema

    def table(self, columns: Sequence[str] = ()) -> pa.Table:
        return self._query(columns).to_arrow_table()

    def map(self, transform: Transform, schema: pa.Schema) -> pa.RecordBatchReader:
        results = (result for batch in ahead(self._batches()) for result in transform(batch))
        return pa.RecordBatchReader.from_batches(schema, ahead(results))

    def load_neighbour(self, name: str, wanted: Wanted) -> pa.RecordBatchReader:
        other = DuckDBRelation(self.session, f"select * from {name}")
        return load(open_batches(name, other.schema, other._batches), wanted)

    def neighbour_columns(self, name: str) -> list[str]:
        try:
            return list(DuckDBRelation(self.session, f"select * from {name}")._query().columns)
        except duckdb.Error as error:
            raise StudyError(f"Cannot read {name}: {str(error).splitlines()[0]}") from None

    def quote(self, name: str) -> str:
        return quote(name)

    def store(self, name: str, rows: pa.RecordBatchReader) -> None:
        cursor = self.session.cursor().register("side_rows", rows)
        cursor.execute(f"create or replace table {name} as from side_rows")

    def _query(self, columns: Sequence[str] = ()) -> Any:
        query = self.session.cursor().execute("set enable_progress_bar = false").sql(self.sql)
        return query.select(*map(quote, columns)) if columns else query

    def _batches(self, columns: Sequence[str] = ()) -> Iterator[pa.RecordBatch]:
        query = self._query(columns)
        yield from query.to_arrow_reader(min(100_000, _CELLS_A_BATCH // len(query.columns)))


def release_engines_memory(relation: Relation) -> None:
    """Make DuckDB drop the blocks that it has cached, if no other model can be using them."""
    is_alone = os.environ.get("UPLIFT_SCRATCH") and os.environ.get("UPLIFT_MODELS_AT_ONCE") == "1"
    limit = os.environ.get("UPLIFT_MEMORY_LIMIT")
    if isinstance(relation, DuckDBRelation) and is_alone and limit:
        cursor = relation.session.cursor()
        with contextlib.suppress(duckdb.OutOfMemoryException):
            cursor.execute("set memory_limit = '100MB'")
        cursor.execute(f"set memory_limit = {literal(limit)}")


def first_row(relation: Relation) -> dict[str, Any]:
    return relation.table().to_pylist()[0]


def numbers(rows: pa.Table | pa.RecordBatch, column: str) -> np.ndarray:
    """A column, with NaN for NULL."""
    return rows[column].to_numpy(zero_copy_only=False)


def features(rows: pa.Table | pa.RecordBatch, width: int) -> np.ndarray:
    x = np.empty((len(rows), width))
    for position in range(width):
        x[:, position] = numbers(rows, f"x{position}")
    return x


def stored_part(fitted: Relation, part: str) -> Any:
    """A model in int_uplift__fitted, or None."""
    found = fitted.table().filter(pc.field("part") == part)["content"]
    return from_json(found[0].as_py()) if len(found) else None

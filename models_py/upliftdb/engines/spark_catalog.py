"""A study's public names in Spark. They are views of one of two schemas, and a run fills the other."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from upliftdb.errors import StudyError

# A view that names the schema behind the others.
_CURRENT = "_uplift_current"


@dataclass(frozen=True)
class Catalog:
    spark: Any
    schema: str

    @classmethod
    def of(cls, spark: Any, study_name: str) -> Catalog:
        schema = os.environ.get("UPLIFT_SCHEMA") or "uplift_" + re.sub(
            r"\W", "_", study_name.lower()
        )
        if not schema.isascii():
            raise StudyError(f"Spark cannot name a schema {schema}. Set UPLIFT_SCHEMA.")
        spark.sql(f"create schema if not exists {schema}")
        return cls(spark, schema)

    def has(self, name: str) -> bool:
        return self.spark.catalog.tableExists(f"{self.schema}.{name}")

    def current(self) -> str | None:
        return (
            self.spark.table(f"{self.schema}.{_CURRENT}").first()[0] if self.has(_CURRENT) else None
        )

    def emptied(self, suffix: str) -> str:
        """A new schema, with one for its working tables, in place of any of that name."""
        schema = f"{self.schema}__{suffix}"
        self.drop(schema)
        for name in (schema, f"{schema}__work"):
            self.spark.sql(f"create schema {name}")
        return schema

    def spare(self) -> str:
        """An empty schema that no public name reads."""
        return self.emptied("b" if self.current() == f"{self.schema}__a" else "a")

    def drop(self, schema: str) -> None:
        for name in (schema, f"{schema}__work"):
            self.spark.sql(f"drop schema if exists {name} cascade")

    @contextlib.contextmanager
    def switched(self, schema: str, names: Sequence[str]) -> Iterator[None]:
        """Point the public `names` at `schema`, and put them all back if anything fails.

        The earlier ones are first renamed, which works for release 0.1.0's tables too.
        """
        earlier, sql = self.current(), self.spark.sql
        queries = {name: f"select * from {schema}.{name}" for name in names}
        with contextlib.ExitStack() as on_failure:
            drops = []
            for name, query in (queries | {_CURRENT: f"select '{schema}' as name"}).items():
                public, aside = f"{self.schema}.{name}", f"{self.schema}._was_{name}"
                if self.has(name):
                    kind = (
                        "view"
                        if self.spark.catalog.getTable(public).tableType == "VIEW"
                        else "table"
                    )
                    sql(f"drop {kind} if exists {aside}")
                    sql(f"alter {kind} {public} rename to {aside}")
                    on_failure.callback(sql, f"alter {kind} {aside} rename to {public}")
                    drops.append(f"drop {kind} {aside}")
                sql(f"create view {public} as {query}")
                on_failure.callback(sql, f"drop view {public}")
            yield
            on_failure.pop_all()
        for statement in drops:
            sql(statement)
        if earlier:
            self.drop(earlier)

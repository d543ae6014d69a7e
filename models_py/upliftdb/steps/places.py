"""Reading any kind of source from within a step: a file, a dbt model or an engine's table."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from upliftdb.loading import in_place, load, open_source
from upliftdb.loading.header import Wanted
from upliftdb.loading.in_place import Numbers
from upliftdb.steps.relations import Relation
from upliftdb.study.sections import Source


@dataclass(frozen=True)
class Places:
    engine: Relation
    # The relation of each dbt model that the study names.
    refs: dict[str, str]
    # The parts of a name in the working schema.
    beside: list[str]

    @classmethod
    def of(cls, engine: Relation, row: dict[str, Any]) -> Places:
        """From the row of the request, or of the study."""
        return cls(engine, **json.loads(row["places"]))

    def header(self, place: Source, wanted: Wanted) -> tuple[list[str], str]:
        """The source's columns, and what to call it."""
        if name := self._relation(place):
            return self.engine.neighbour_columns(name), place.ref or name
        table = open_source(place, wanted)
        return table.schema.names, table.label

    def rows(self, place: Source, wanted: Wanted, numbers: Numbers | None = None) -> Any:
        """A step's result. Given `numbers`, it may be a query."""
        if name := self._relation(place):
            return self.engine.load_neighbour(name, wanted)
        if numbers is not None and (folder := _scratch_folder()):
            return pa.table({"_uplift_query": [in_place.query(place, wanted, numbers, folder)]})
        return load(open_source(place, wanted), wanted)

    def query(self, place: Source, wanted: Wanted, numbers: Numbers, number: int) -> str:
        """SQL for the wanted columns, which are copied only where the engine cannot read them."""
        quote = self.engine.quote
        if name := self._relation(place):
            header, label = self.header(place, wanted)
            columns = [
                f"{quote(header[at])} as {quote(own)}"
                for own, at in wanted.locate(header, label).items()
            ]
            origin = "cast(null as bigint) as _uplift_line, '.' as _uplift_decimal"
            return f"select {', '.join(columns)}, {origin} from {name}"
        if folder := _scratch_folder():
            return in_place.query(place, wanted, numbers, folder)
        name = ".".join(map(quote, [*self.beside[:-1], f"{self.beside[-1]}_side_{number}"]))
        self.engine.store(name, load(open_source(place, wanted), wanted))
        return f"select * from {name}"

    def _relation(self, place: Source) -> str | None:
        return self.refs.get(place.ref or "") or (None if place.database else place.table)


def _scratch_folder() -> Path | None:
    """Where dbt's database is, if it is thrown away after the command that builds it."""
    return Path(os.environ["UPLIFT_DATABASE"]).parent if os.environ.get("UPLIFT_SCRATCH") else None

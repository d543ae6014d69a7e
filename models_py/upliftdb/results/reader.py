"""Read a finished run."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from upliftdb.engines.database import connect, quote
from upliftdb.engines.workspace import temporary_folder
from upliftdb.errors import StudyError, listing, suggestion
from upliftdb.report import notebook
from upliftdb.report.facts import Facts
from upliftdb.results.migrations import in_current_format
from upliftdb.results.store import why_unreadable

if TYPE_CHECKING:
    import pandas as pd

PREFIX = "uplift__"
DATABASE = "results.duckdb"


@dataclass(frozen=True)
class Results:
    """The results in a run's output folder. No file stays open between calls.

    `kept_list` is the new name of the send list that this run replaced, if it replaced one.
    """

    folder: Path
    _connection: duckdb.DuckDBPyConnection | None = field(default=None, repr=False, compare=False)
    kept_list: Path | None = field(default=None, compare=False)

    @property
    def database(self) -> Path:
        return Path(self.folder) / DATABASE

    def tables(self) -> list[str]:
        """The names of the public tables."""
        names = self.rows(
            "select table_name from information_schema.tables "
            "where table_schema = 'main' and starts_with(table_name, ?) order by 1",
            PREFIX,
        )
        return [row["table_name"] for row in names]

    def table(self, name: str) -> pd.DataFrame:
        """A public table; `uplift__naive` and `naive` are the same one."""
        name, known = PREFIX + name.removeprefix(PREFIX), self.tables()
        if name not in known:
            hint = suggestion(name, known) or f" There are {listing(known, 50)}."
            raise StudyError(f"There is no table {name}.{hint}")
        return self.query(f"select * from {quote(name)}")

    def query(self, sql: str, *parameters: object) -> pd.DataFrame:
        with self._open() as database:
            return database.execute(sql, parameters).df()

    def rows(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        """A query's result as plain Python values, with None for NULL."""
        with self._open() as database:
            return database.sql(sql, params=parameters).to_arrow_table().to_pylist()

    def summary(self) -> str:
        """The four answers, as the terminal prints them."""
        with self.kept_open(upgraded=True) as reader:
            return notebook.summary(Facts(reader))

    def plot(
        self, name: str = "effects", outcome: str | None = None, arm: str | None = None
    ) -> Any:
        """One of the report's charts, as a Plotly figure.

        The names are effects, profit, methods, balance, overlap, segments, deciles, qini, learners
        and drivers. By default it is of the decision's outcome and the first arm.
        """
        with self.kept_open(upgraded=True) as reader:
            return notebook.plot(Facts(reader), name, outcome, arm)

    def _repr_html_(self) -> str:
        with self.kept_open(upgraded=True) as reader:
            return notebook.as_html(Facts(reader))

    @contextlib.contextmanager
    def kept_open(self, upgraded: bool = False) -> Iterator[Results]:
        """These results on one connection: quicker, and of one run even if another is published.

        If `upgraded`, results in an earlier format are read through a copy in the current one.
        """
        with contextlib.ExitStack() as stack:
            results = self
            if upgraded and not self._connection:
                scratch = stack.enter_context(temporary_folder(Path(tempfile.gettempdir())))
                results = Results(in_current_format(self.database, scratch).parent)
            yield Results(self.folder, stack.enter_context(results._open()), self.kept_list)

    def _open(self) -> contextlib.AbstractContextManager[duckdb.DuckDBPyConnection]:
        if self._connection:
            return contextlib.nullcontext(self._connection)
        try:
            return connect(self.database, read_only=True)
        except duckdb.Error as error:
            raise why_unreadable(error, self.database) from None

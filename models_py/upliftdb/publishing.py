"""Copy a finished build's public tables into a side file, and rename it into place."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from upliftdb.database import attach, connect, literal, quote
from upliftdb.errors import StudyError
from upliftdb.results import DATABASE, PREFIX


def publish(build: Path, models: list[Any], out: Path) -> None:
    """Replace the results in `out` by those in the database `build`, all at once or not at all."""
    side, target = build.with_name(DATABASE), out / DATABASE
    _write_side_file(side, build, models)
    if target.with_name(f"{DATABASE}.wal").exists():
        kept = side.replace(out / "results.new.duckdb")
        raise StudyError(f"A program is writing to {target}. This run's results are in {kept}.")
    side.replace(target)


def _write_side_file(side: Path, build: Path, models: list[Any]) -> None:
    """The build also holds the raw source and every working table, which stay behind."""
    with connect(side) as database:
        attach(database, build, build.stem, read_only=True)
        stored = [m for m in models if m.name.startswith(PREFIX) or m.config.meta.get("published")]
        for model in stored:
            name = f"{quote(model.schema)}.{quote(model.alias)}"
            database.execute(f"create schema if not exists {quote(model.schema)}")
            kind = "view" if model.config.meta.get("published") == "view" else "table"
            if kind == "view":
                body = model.compiled_code.replace(f"{quote(build.stem)}.", "")
            else:
                body = f"select * from {build.stem}.{name}"
            database.execute(f"create {kind} {name} as {body}")
            database.execute(f"comment on {kind} {name} is {literal(model.description)}")
            for column in model.columns.values():
                database.execute(
                    f"comment on column {name}.{quote(column.name)} is {literal(column.description)}"
                )

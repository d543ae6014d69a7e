"""Copy a finished build's public tables into a side file, and rename it into place."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from upliftdb.engines.database import attach, connect, literal, quote
from upliftdb.engines.workspace import SCRATCH, staged
from upliftdb.errors import StudyError
from upliftdb.results import exports, store
from upliftdb.results.reader import DATABASE, PREFIX, Results

_KEPT = "results.new.duckdb"
_VIEWS = ("uplift__scores",)
_HISTORIES = ("uplift__runs", "uplift__monitoring")


def refuse_to_overwrite(out: Path, sources: Sequence[Path]) -> None:
    """Raise, before any work, if publishing in `out` would destroy something that is not a run's."""
    written = [out / name for name in (DATABASE, _KEPT, ".uplift", *exports.FILES)]
    for source in sources:
        is_table = source.parent == out / "parquet" and source.name.startswith(PREFIX)
        if is_table or source == out / "parquet" or any(map(source.is_relative_to, written)):
            raise StudyError(
                f"A run into {out} would overwrite its source, {source}. Use another --out."
            )
    if (out / DATABASE).exists():
        with connect() as database, contextlib.suppress(store.InUseError):
            store.attach_results(database, out / DATABASE, "earlier")
    elif not (out / exports.MARKER).exists():
        for name in exports.FILES:
            if (out / name).exists():
                raise StudyError(
                    f"{out / name} was not made by upliftdb. Move it, or use another --out."
                )


def publish(build: Path, nodes: list[Any], out: Path, memory_limit: str) -> Path | None:
    """Replace the results in `out` by those in the database `build`, all at once or not at all.

    Gives the name under which the earlier send list was kept.
    """
    scratch, target = build.parent, out / DATABASE
    side, wal = scratch / DATABASE, out / f"{DATABASE}.wal"
    # Reading the earlier results keeps writers out of them until just before the rename.
    with connect(spill=scratch, limit=memory_limit) as database:
        attach(database, side, "side", read_only=False)
        has_earlier, is_in_use = target.exists(), False
        if has_earlier:
            try:
                store.attach_results(database, target, "earlier")
            except store.InUseError:
                has_earlier, is_in_use = False, True
        _fill(database, build, nodes, has_earlier)
        database.execute(f"use memory; detach side; detach {build.stem}")
        exports.write(Results(scratch), scratch, memory_limit)
        side = staged(side, out / SCRATCH)
    # Windows refuses to replace a file that is open, here or in another program.
    # DuckDB would replay a leftover log into the new file.
    if not is_in_use and not wal.exists():
        try:
            return exports.move_into_place(scratch, out, side)
        except PermissionError as error:
            if error.filename != str(side):
                raise
    side.replace(out / _KEPT)
    raise StudyError(
        f"Another program is using {target}, or left {wal.name} behind. This run's "
        f"results are in {out / _KEPT}. Close that program (or open and close the file "
        "with DuckDB once), then run again."
    )


def _fill(
    database: duckdb.DuckDBPyConnection, build: Path, nodes: list[Any], has_earlier: bool
) -> None:
    """The build also holds the raw source and every working table, which stay behind."""
    if has_earlier:
        store.carry_over_users_objects(database, "earlier", "side")
    attach(database, build, build.stem, read_only=True)
    database.execute(f"use side; begin; create schema if not exists {store.WORK}")
    contents = [(store.WORK, "contents", "table")]
    tags = {model: tag for tag, model in store.MODEL_TABLES.items()}
    built = "select table_name from information_schema.tables where table_catalog = ?"
    names = {name for (name,) in database.execute(built, [build.stem]).fetchall()}
    for model in (result.node for result in nodes if result.node.name in names):
        if not model.name.startswith(PREFIX) and model.name not in [*tags, *store.SCORE_TABLES]:
            continue
        schema, alias = store.schema_of(model.name), tags.get(model.name, model.name)
        name, kind, body = f"{schema}.{alias}", "table", f"from {build.stem}.{schema}.{model.name}"
        if model.name in _VIEWS:
            kind, body = "view", model.compiled_code.replace(f"{quote(build.stem)}.", "")
        elif alias == "model":
            body += " where part not in ('champions', 'steps')"
        elif model.name in _HISTORIES and has_earlier and _has_table(database, model.name):
            body = f"select * from earlier.{name} union all by name select * {body}"
        database.execute(f"create {kind} {name} as {body}")
        _describe(database, kind, name, model)
        contents.append((schema, alias, kind))
    database.execute(
        "insert into uplift__timings select study, run_id, unnest(?), unnest(?), unnest(?) "
        f"from {build.stem}.main.uplift__runs",
        [
            [
                Path(result.node.path).parts[0] if result.node.resource_type == "model" else "test"
                for result in nodes
            ],
            [result.node.name for result in nodes],
            [result.execution_time for result in nodes],
        ],
    )
    database.execute(
        f"create table {store.CONTENTS} as select {store.FORMAT_VERSION} as format_version, "
        "unnest(?) as schema_name, unnest(?) as name, unnest(?) as kind",
        [list(column) for column in zip(*contents, strict=True)],
    )
    database.execute("commit")


def _has_table(database: duckdb.DuckDBPyConnection, name: str) -> bool:
    found = "from duckdb_tables() where database_name = 'earlier' and schema_name = 'main' and table_name = ?"
    return bool(database.execute(found, [name]).fetchall())


def _describe(database: duckdb.DuckDBPyConnection, kind: str, name: str, model: Any) -> None:
    comments = [f"comment on {kind} {name} is {literal(model.description)}"]
    if model.name.startswith(PREFIX):
        for column in database.table(name).columns:
            known = model.columns.get(column)
            text = known.description if known else model.config.meta.get("other_columns", "")
            comments.append(f"comment on column {name}.{quote(column)} is {literal(text)}")
    database.execute(";".join(comments))

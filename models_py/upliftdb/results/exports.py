"""The files that are made from results.duckdb: Parquet tables, the send list and the report."""

from __future__ import annotations

import filecmp
import itertools
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb

from upliftdb.engines.database import connect, literal, quote
from upliftdb.engines.workspace import SCRATCH, staged
from upliftdb.errors import StudyError
from upliftdb.report import write_report
from upliftdb.results import store
from upliftdb.results.reader import DATABASE, PREFIX, Results

FILES = ("audience.csv", "report.html")
# Says that the files above are a run's own, even if results.duckdb has been deleted.
MARKER = ".uplift/published"
# A dictionary pays for labels, and is soon given up for scores and ids.
_PARQUET = "format parquet, dictionary_size_limit 1000"


def write(results: Results, folder: Path, memory_limit: str) -> None:
    (folder / "parquet").mkdir()
    with ThreadPoolExecutor(1) as thread:
        report = thread.submit(write_report, results, folder / "report.html")
        _write_tables(results, folder, memory_limit)
        report.result()


def _write_tables(results: Results, folder: Path, memory_limit: str) -> None:
    with connect(results.database, read_only=True, spill=folder, limit=memory_limit) as database:
        for name in results.tables():
            if not database.execute("from main__work.contents where name = ?", [name]).fetchall():
                continue
            file = literal(str(folder / "parquet" / f"{name}.parquet"))
            database.execute(f"copy {quote(name)} to {file} ({_PARQUET})")
        # A Spark run leaves its units in Spark.
        if "uplift__audience" in results.tables():
            best_first = "from uplift__audience order by rank, unit_id"
            write_csv(database, best_first, folder / "audience.csv")


def keep_replaced(old: Path, new: Path) -> Path | None:
    """Copy a list that `new` will replace to a name with its date: its draws are an experiment."""
    if not old.is_file() or (new.exists() and filecmp.cmp(old, new, shallow=False)):
        return None
    made = time.strftime("%Y-%m-%d_%H%M%S", time.localtime(old.stat().st_mtime))
    for number in itertools.count():
        kept = old.with_stem(f"{old.stem}.{made}" + (f"_{number}" if number else ""))
        if not kept.exists() or filecmp.cmp(old, kept, shallow=False):
            break
    return Path(shutil.copy2(old, new.with_name("kept"))).replace(kept)


def move_into_place(folder: Path, out: Path, database: Path | None = None) -> Path | None:
    """Rename the files in `folder` into `out`, after the new `database` if there is one.

    Once the first has moved, an interrupt waits for the rest, so that all are of one run.
    Gives the name under which the earlier send list was kept.
    """
    (out / MARKER).touch()
    (out / "parquet").mkdir(exist_ok=True)
    files = [*(folder / name for name in FILES), *folder.glob(f"parquet/{PREFIX}*")]
    moves = {staged(f, out / SCRATCH): out / f.relative_to(folder) for f in files if f.exists()}
    kept = keep_replaced(out / "audience.csv", out / SCRATCH / "audience.csv")
    try:
        if database:
            database.replace(out / DATABASE)
        _rename_all(moves, out)
    except KeyboardInterrupt:
        if not (database and database.exists()):
            _rename_all(moves, out)
        raise
    return kept


def _rename_all(moves: dict[Path, Path], out: Path) -> None:
    refused = []
    for file, target in moves.items():
        try:
            if file.exists():
                file.replace(target)
        except OSError as error:
            refused.append(f"{target.name} ({error.strerror})")
    if out / FILES[0] not in moves.values():
        for name in (FILES[0], *(f"parquet/{table}.parquet" for table in store.UNIT_TABLES)):
            (out / name).unlink(missing_ok=True)
    if refused:
        raise StudyError(
            f"{out / DATABASE} is up to date, but {', '.join(refused)} could not be replaced. "
            f'Close any program that is using them, then run: uplift export "{out}"'
        )


def write_csv(database: duckdb.DuckDBPyConnection, query: str, file: Path) -> None:
    """A CSV in which a spreadsheet finds no formula, and reads every script."""
    relation = database.sql(query)
    texts = [
        n for n, kind in zip(relation.columns, relation.types, strict=True) if kind == "VARCHAR"
    ]
    guarded = ", ".join(
        f"""case when left({text}, 1) in ('=', '+', '-', '@', chr(9), chr(13))
            and not regexp_matches({text}, '^-[-0-9.,% $€£¥]*([eE][-+]?[0-9]+)?$')
            then '''' || {text} else {text} end as {text}"""
        for text in map(quote, texts)
    )
    header = ",".join(name if name.isidentifier() else quote(name) for name in relation.columns)
    # Excel takes UTF-8 for a local code page unless a byte-order mark says otherwise.
    wide = " or ".join(f"strlen({text}) > length({text})" for text in map(quote, texts))
    if not header.isascii() or relation.filter(wide).limit(1).fetchall():
        header = "\ufeff" + header
    database.execute(
        f"copy (select * replace ({guarded}) from ({query})) to {literal(str(file))} "
        f"(format csv, header false, prefix {literal(header + chr(10))}, suffix {literal(chr(10))})"
    )

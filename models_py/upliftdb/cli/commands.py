"""The `uplift` command's arguments and exit status. It imports nothing that is slow to load."""

from __future__ import annotations

import argparse
import gc
import io
import signal
import sys
from pathlib import Path

from upliftdb import __version__
from upliftdb.cli.interrupts import as_keyboard_interrupt
from upliftdb.errors import StudyError


def command() -> int:
    """The `uplift` program. dbt makes millions of long-lived objects that are not worth scanning."""
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label that the terminal cannot show must not fail a finished run.
        sys.stdout.reconfigure(errors="replace")
    status = main()
    # From here on there is nothing to clean up, and Python would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()
    return status


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 done; 2 a bad study, bad input or a failed check; 130 interrupted."""
    try:
        with as_keyboard_interrupt():
            return _act(sys.argv[1:] if argv is None else argv)
    except StudyError as error:
        from upliftdb.cli.terminal import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print("Interrupted.", *getattr(interrupt, "__notes__", []), file=sys.stderr)
        return 130


def _act(words: list[str]) -> int:
    cut = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:cut])
    options.dbt_arguments = words[cut + 1 :]
    # This takes a second, in which Ctrl-C must already be handled.
    from upliftdb.cli import actions

    return int(getattr(actions, options.command)(options) or 0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="uplift", description="Did a campaign work, for whom, and whom to treat next."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    out = argparse.ArgumentParser(add_help=False)
    out.add_argument("--out", type=Path, metavar="DIR", help="results folder (build/<name>)")
    study = argparse.ArgumentParser(add_help=False, parents=[out])
    study.add_argument("study", type=Path, metavar="STUDY.yml")
    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("--sheet", help="the sheet of a workbook")
    reading.add_argument("--table", help="the table of a DuckDB database")
    reading.add_argument("--encoding", help="the encoding of a text file")
    reading.add_argument(
        "--columns",
        type=lambda names: [name.strip() for name in names.split(",")],
        metavar="A,B,C",
        help="the names of the columns of a file with no header",
    )
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark")
    reading.add_argument("--date-order", choices=["dmy", "mdy"], help="day or month first")

    init = commands.add_parser("init", parents=[reading], help="print a draft study for a file")
    init.add_argument("file", metavar="FILE")

    run = commands.add_parser("run", parents=[study], help="run a study")
    run.add_argument("--source", type=Path, metavar="FILE", help="use this data file instead")
    run.add_argument("--engine", choices=["duckdb", "spark"], default="duckdb")

    score = commands.add_parser("score", parents=[study, reading], help="score new rows")
    score.add_argument("file", metavar="NEW_FILE")
    score.add_argument("--to", type=Path, metavar="FILE", help=".csv or .parquet")
    score.add_argument("--engine", choices=["duckdb", "spark"], default="duckdb")
    score.add_argument("--budget", type=float, help="instead of economics.budget")
    score.add_argument("--salt", help="repeat the hold-back of an earlier list")
    score.add_argument("--as-of", metavar="DATE", help="the day that the new rows describe")

    sql = commands.add_parser("sql", parents=[study], help="print the model as one SELECT")
    sql.add_argument(
        "--dialect",
        required=True,
        choices=["duckdb", "postgres", "spark", "bigquery", "snowflake", "redshift"],
    )
    sql.add_argument("--from", dest="table", required=True, help="the table to score")
    sql.add_argument("--dbt", action="store_true", help="as a dbt model; TABLE is then a model")
    sql.add_argument("--salt", help="fix the hold-back (default: each day's date)")
    sql.add_argument("--as-of", metavar="DATE", help="the day that the table describes (today)")

    commands.add_parser("demo", parents=[out], help="run a simulated campaign")

    export = commands.add_parser("export", help="remake the files beside results.duckdb")
    export.add_argument("folder", type=Path, metavar="DIR")

    commands.add_parser(
        "dbt",
        parents=[study],
        help="run any dbt command on a study",
        usage="uplift dbt STUDY.yml [--out DIR] -- ARGS",
    )
    return parser

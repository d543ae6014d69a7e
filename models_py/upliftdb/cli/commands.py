"""The `uplift` command's arguments and exit status. It imports nothing that is slow to load."""

from __future__ import annotations

import argparse
import ctypes
import gc
import io
import os
import platform
import signal
import sys
from pathlib import Path

from upliftdb import __version__
from upliftdb.cli.interrupts import as_keyboard_interrupt
from upliftdb.errors import StudyError

# As glibc numbers them.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MOST_ARENAS = -1, -3, -8


def command() -> int:
    """The `uplift` program. What it imports lives to the end, and is not worth scanning for garbage."""
    gc.set_threshold(100_000, 100)
    _return_freed_arrays()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label that the terminal cannot show must not fail a finished run.
        sys.stdout.reconfigure(errors="replace")
    status = main()
    # From here on there is nothing to clean up, and Python would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()
    return status


def _return_freed_arrays() -> None:
    """glibc would keep each thread's freed arrays of up to 32 MB, which raises the peak."""
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        library.mallopt(_TRIM_THRESHOLD, 16 << 20)
        library.mallopt(_MMAP_THRESHOLD, 4 << 20)
        library.mallopt(_MOST_ARENAS, max((os.cpu_count() or 1) // 2, 1))


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 done; 2 a bad study, bad input or a failed check; 3 a weakened model; 130 interrupted."""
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


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _add_plan(plan: argparse.ArgumentParser) -> None:
    plan.add_argument(
        "study",
        nargs="?",
        type=Path,
        metavar="STUDY.yml",
        help="a past study, to take the figures from",
    )
    plan.add_argument(
        "--lift", help="the smallest that matters: 10%% of the baseline, or an amount such as 0.005"
    )
    plan.add_argument("--rows", type=int, help="instead of --lift: the rows that you have")
    plan.add_argument("--baseline", help="the control's rate, such as 0.05, or its mean")
    plan.add_argument(
        "--sd", type=float, help="the standard deviation, unless the outcome is yes or no"
    )
    plan.add_argument("--outcome", help="which of the past study's outcomes")
    plan.add_argument("--arms", type=int, default=1, help="treated arms, besides the control (1)")
    plan.add_argument(
        "--control-share", metavar="SHARE", help="the control's share of the rows (as any arm's)"
    )
    plan.add_argument(
        "--cluster-size", type=float, metavar="ROWS", help="if clusters are assigned whole"
    )
    plan.add_argument("--icc", type=float, help="the correlation of outcomes within a cluster")
    plan.add_argument("--power", default=0.8, help="the chance of detecting the lift (0.8)")
    plan.add_argument("--alpha", default=0.05, help="the chance of any false alarm (0.05)")


def _add_assign(assign: argparse.ArgumentParser) -> None:
    assign.add_argument("file", metavar="FILE")
    assign.add_argument(
        "--to",
        type=Path,
        required=True,
        metavar="FILE",
        help=".csv or .parquet; the study goes beside it",
    )
    assign.add_argument(
        "--arms",
        type=_names,
        default=["control", "treated"],
        metavar="A,B",
        help="the control first (control,treated)",
    )
    assign.add_argument(
        "--shares", type=_names, metavar="A,B", help="each arm's, as in 0.2,0.8 (equal)"
    )
    assign.add_argument("--unit-id", metavar="COLUMN", help="identifies a customer (guessed)")
    assign.add_argument(
        "--strata", type=_names, default=[], metavar="A,B", help="columns to balance the arms on"
    )
    assign.add_argument("--cluster", metavar="COLUMN", help="rows that share it get the same arm")
    assign.add_argument(
        "--outcomes",
        type=_names,
        default=["outcome"],
        metavar="A,B",
        help="the columns that you will add",
    )
    assign.add_argument("--salt", help="repeat an earlier assignment")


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
        type=_names,
        metavar="A,B,C",
        help="the names of the columns of a file with no header",
    )
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark")
    reading.add_argument("--date-order", choices=["dmy", "mdy"], help="day or month first")

    _add_plan(commands.add_parser("plan", parents=[out], help="size an experiment"))
    _add_assign(
        commands.add_parser("assign", parents=[reading], help="assign customers to arms at random")
    )

    init = commands.add_parser("init", parents=[reading], help="print a draft study for a file")
    init.add_argument("file", metavar="FILE")
    init.add_argument(
        "more", nargs="*", metavar="FILE", help="tables of customers, and logs of events"
    )

    run = commands.add_parser("run", parents=[study], help="run a study")
    run.add_argument("--source", type=Path, metavar="FILE", help="use this data file instead")
    run.add_argument("--engine", choices=["duckdb", "spark"], default="duckdb")

    score = commands.add_parser("score", parents=[study, reading], help="score new rows")
    score.add_argument("file", metavar="NEW_FILE")
    score.add_argument("--to", type=Path, metavar="FILE", help=".csv or .parquet")
    score.add_argument("--engine", choices=["duckdb", "spark"], default="duckdb")
    score.add_argument("--budget", type=float, help="instead of economics.budget")
    score.add_argument("--max-size", type=int, metavar="N", help="instead of audience.max_size")
    score.add_argument("--salt", help="repeat the hold-back of an earlier list")
    score.add_argument("--as-of", metavar="TIME", help="when the new rows are as they are (now)")

    evaluate = commands.add_parser(
        "evaluate", parents=[study, reading], help="judge the model on a later campaign"
    )
    evaluate.add_argument("file", metavar="NEW_CAMPAIGN")
    evaluate.add_argument("--name", help="the campaign's name (the file's)")
    evaluate.add_argument(
        "--fail-if-weakened", action="store_true", help="exit with 3 if the model has weakened"
    )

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

"""The `uplift` command."""

from __future__ import annotations

import argparse
import gc
import io
import sys
from importlib.metadata import version
from pathlib import Path

from upliftdb import pipeline, scoring
from upliftdb.cli import terminal
from upliftdb.errors import StudyError
from upliftdb.study.file import parse_source, read_study
from upliftdb.study.schema import Study


def command() -> int:
    """The `uplift` program. dbt makes millions of long-lived objects that are not worth scanning."""
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label that the terminal cannot show must not fail a finished run.
        sys.stdout.reconfigure(errors="replace")
    status = main()
    gc.freeze()
    return status


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 done; 2 a bad study, bad input or a failed check; 130 interrupted."""
    words = sys.argv[1:] if argv is None else argv
    cut = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:cut])
    options.dbt_arguments = words[cut + 1 :]
    try:
        return int(options.command(options) or 0)
    except StudyError as error:
        print(f"Error: {terminal.printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Earlier results are unchanged.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="uplift", description="Did a campaign work, for whom, and whom to treat next."
    )
    parser.add_argument("--version", action="version", version=version("upliftdb"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    out = argparse.ArgumentParser(add_help=False)
    out.add_argument("--out", type=Path, metavar="DIR", help="results folder (build/<name>)")
    study = argparse.ArgumentParser(add_help=False, parents=[out])
    study.add_argument("study", type=Path, metavar="STUDY.yml")
    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("--sheet", help="the sheet of a workbook")
    reading.add_argument("--table", help="the table of a DuckDB database")
    reading.add_argument("--encoding", help="the encoding of a text file")

    init = commands.add_parser("init", parents=[reading], help="print a draft study for a file")
    init.add_argument("file", metavar="FILE")
    init.set_defaults(command=_init)

    run = commands.add_parser("run", parents=[study], help="run a study")
    run.add_argument("--source", type=Path, metavar="FILE", help="use this data file instead")
    run.add_argument("--engine", choices=["duckdb", "spark"], default="duckdb")
    run.set_defaults(command=_run)

    score = commands.add_parser("score", parents=[study, reading], help="score new rows")
    score.add_argument("file", metavar="NEW_FILE")
    score.add_argument("--to", type=Path, required=True, metavar="FILE", help=".csv or .parquet")
    score.add_argument("--budget", type=float, help="instead of economics.budget")
    score.add_argument("--salt", help="repeat the hold-back of an earlier list")
    score.set_defaults(command=_score)

    demo = commands.add_parser("demo", parents=[out], help="run a simulated campaign")
    demo.set_defaults(command=_demo)

    export = commands.add_parser("export", help="remake the files beside results.duckdb")
    export.add_argument("folder", type=Path, metavar="DIR")
    export.set_defaults(command=lambda options: pipeline.export(options.folder))

    dbt = commands.add_parser(
        "dbt",
        parents=[study],
        help="run any dbt command on a study",
        usage="uplift dbt STUDY.yml [--out DIR] -- ARGS",
    )
    dbt.set_defaults(command=_dbt)
    return parser


def _place(options: argparse.Namespace) -> dict[str, str | None]:
    place = {name: getattr(options, name) for name in ("sheet", "table", "encoding")}
    return place | {"database" if options.table else "path": options.file}


def _init(options: argparse.Namespace) -> None:
    from upliftdb.study.drafting import draft

    sys.stdout.buffer.write(draft(parse_source(_place(options))).encode())


def _run(options: argparse.Namespace) -> None:
    study = read_study(options.study)
    if options.source:
        setattr(
            study.source, "database" if study.source.table else "path", options.source.resolve()
        )
    if options.engine == "spark":
        from upliftdb.engines.spark import run_on_spark

        schema = run_on_spark(study, options.out, progress=terminal.StepPrinter())
        print(f"The tables are in Spark's schema {schema}.")
    else:
        _run_and_summarise(study, options.out)


def _score(options: argparse.Namespace) -> None:
    places = parse_source(_place(options)), options.to, options.out
    scored = scoring.score(options.study, *places, budget=options.budget, salt=options.salt)
    terminal.print_scored(scored)


def _demo(options: argparse.Namespace) -> None:
    from upliftdb.study.demo import write_demo

    out = options.out or Path("build/demo")
    _run_and_summarise(read_study(write_demo(out)), out)


def _dbt(options: argparse.Namespace) -> int:
    if not options.dbt_arguments:
        raise StudyError("Put the dbt command after --, as in: uplift dbt study.yml -- build")
    succeeded = pipeline.run_dbt(read_study(options.study), options.out, options.dbt_arguments)
    return 0 if succeeded else 2


def _run_and_summarise(study: Study, out: Path | None) -> None:
    results = pipeline.run(study, out, progress=terminal.StepPrinter())
    with results.kept_open() as reader:
        terminal.print_summary(reader, study)

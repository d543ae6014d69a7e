"""The `uplift` command."""

from __future__ import annotations

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from upliftdb import pipeline, terminal
from upliftdb.errors import StudyError
from upliftdb.study import Study
from upliftdb.study_file import read_study


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 done; 2 a bad study, bad input or a failed check; 130 interrupted."""
    words = sys.argv[1:] if argv is None else argv
    cut = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:cut])
    options.dbt_arguments = words[cut + 1 :]
    try:
        return int(options.command(options))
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

    run = commands.add_parser("run", parents=[study], help="run a study")
    run.add_argument("--source", type=Path, metavar="FILE", help="use this data file instead")
    run.set_defaults(command=_run)

    demo = commands.add_parser("demo", parents=[out], help="run a simulated campaign")
    demo.set_defaults(command=_demo)

    dbt = commands.add_parser(
        "dbt",
        parents=[study],
        help="run any dbt command on a study",
        usage="uplift dbt STUDY.yml [--out DIR] -- ARGS",
    )
    dbt.set_defaults(command=_dbt)
    return parser


def _run(options: argparse.Namespace) -> int:
    study = read_study(options.study)
    if options.source:
        setattr(study.source, "database" if study.source.table else "path", options.source.resolve())
    return _run_and_summarise(study, options.out)


def _demo(options: argparse.Namespace) -> int:
    from upliftdb.demo import write_demo

    out = options.out or Path("build/demo")
    return _run_and_summarise(read_study(write_demo(out)), out)


def _dbt(options: argparse.Namespace) -> int:
    if not options.dbt_arguments:
        raise StudyError("Put the dbt command after --, as in: uplift dbt study.yml -- build")
    succeeded = pipeline.run_dbt(read_study(options.study), options.out, options.dbt_arguments)
    return 0 if succeeded else 2


def _run_and_summarise(study: Study, out: Path | None) -> int:
    results = pipeline.run(study, out, progress=terminal.StepPrinter())
    terminal.print_summary(results, study)
    return 0

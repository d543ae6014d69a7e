"""What each command does. A function here has the name of its command."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from upliftdb import pipeline, scoring
from upliftdb.cli import terminal
from upliftdb.errors import StudyError
from upliftdb.report.lists import kept_list_notes
from upliftdb.results.reader import DATABASE, Results
from upliftdb.study.file import parse_source, read_study
from upliftdb.study.schema import Study


def plan(options: argparse.Namespace) -> None:
    from upliftdb import planning

    given = {k: v for k, v in vars(options).items() if k not in ("command", "dbt_arguments")}
    terminal.print_plan(
        {str(name): value for name, value in planning.plan(**given).iloc[0].items()}
    )


def assign(options: argparse.Namespace) -> None:
    from upliftdb import assigning

    arms = options.arms
    if options.shares:
        try:
            arms = dict(zip(arms, (float(s.rstrip("%")) for s in options.shares), strict=True))
        except ValueError:
            raise StudyError("--shares needs a number for each of --arms, as in 0.2,0.8.") from None
    choices = {n: getattr(options, n) for n in ("unit_id", "strata", "cluster", "outcomes", "salt")}
    rows = assigning.assign(parse_source(_place(options)), options.to, arms=arms, **choices)
    terminal.print_assigned(
        rows.arm.value_counts().to_dict(), rows.salt[0], options.to, options.outcomes
    )


def init(options: argparse.Namespace) -> None:
    from upliftdb.study.drafting import draft

    places = [_place(options) | {"path": file} for file in options.more]
    sys.stdout.buffer.write(draft(*map(parse_source, [_place(options), *places])).encode())


def run(options: argparse.Namespace) -> None:
    study = read_study(options.study)
    if options.source:
        setattr(
            study.source, "database" if study.source.table else "path", options.source.resolve()
        )
    _run_and_summarise(study, options.out, options.engine)


def score(options: argparse.Namespace) -> None:
    choices = {name: getattr(options, name) for name in ("budget", "max_size", "salt", "as_of")}
    if options.engine == "spark":
        from upliftdb import on_spark

        is_file = Path(options.file).exists()
        place = parse_source(_place(options) if is_file else {"table": options.file})
        study = scoring.for_scoring(options.study, place, **choices)
        scored, table = on_spark.score(study, options.to, options.out)
        terminal.print_scored(scored, f"Spark's table {table}")
    elif not options.to:
        raise StudyError("Name the file to write, as in --to send.csv.")
    else:
        places = parse_source(_place(options)), options.to, options.out
        terminal.print_scored(scoring.score(options.study, *places, **choices))


def evaluate(options: argparse.Namespace) -> int:
    from upliftdb import monitoring

    rows = monitoring.evaluate(
        options.study, parse_source(_place(options)), options.out, name=options.name
    )
    folder = pipeline.output_folder(read_study(options.study), options.out)
    terminal.print_evaluated(Results(folder), rows.fingerprint[0])
    return 3 if options.fail_if_weakened and (rows.status == "weakened").any() else 0


def sql(options: argparse.Namespace) -> None:
    from upliftdb import exporting

    choices = {name: getattr(options, name) for name in ("dbt", "salt", "as_of")}
    query = exporting.sql(options.study, options.dialect, options.table, options.out, **choices)
    sys.stdout.buffer.write(query.encode())


def demo(options: argparse.Namespace) -> None:
    from upliftdb.study.demo import write_demo

    out = options.out or Path("build/demo")
    _run_and_summarise(read_study(write_demo(out)), out)


def export(options: argparse.Namespace) -> None:
    for note in kept_list_notes(pipeline.export(options.folder)):
        print(note)


def dbt(options: argparse.Namespace) -> int:
    if not options.dbt_arguments:
        raise StudyError("Put the dbt command after --, as in: uplift dbt study.yml -- build")
    succeeded = pipeline.run_dbt(read_study(options.study), options.out, options.dbt_arguments)
    return 0 if succeeded else 2


def _place(options: argparse.Namespace) -> dict[str, Any]:
    names = ("sheet", "table", "encoding", "columns", "decimal", "date_order")
    place = {name: getattr(options, name) for name in names}
    return place | {"database" if options.table else "path": options.file}


def _run_and_summarise(study: Study, out: Path | None, engine: str = "duckdb") -> None:
    folder = pipeline.output_folder(study, out)
    earlier = _identity(folder / DATABASE)
    try:
        if engine == "spark":
            from upliftdb import on_spark

            results, schema = on_spark.run(study, out, terminal.StepPrinter())
        else:
            results, schema = pipeline.run(study, out, progress=terminal.StepPrinter()), None
        with results.kept_open() as reader:
            terminal.print_summary(reader)
        if schema:
            print(f"The send list and every other table are in Spark's schema {schema}.")
    except BaseException as error:
        if _identity(folder / DATABASE) == earlier:
            error.add_note("Earlier results are unchanged.")
        else:
            error.add_note(f"The run had finished, and its results are in {folder}.")
        raise


def _identity(file: Path) -> int | None:
    """It changes when another file is renamed over this one."""
    try:
        return file.stat().st_ino
    except OSError:
        return None

"""What a run prints: its steps as they start, then a short summary."""

from __future__ import annotations

import re
import shlex
import sys
import time
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from upliftdb.progress import FITTED
from upliftdb.report import blocks
from upliftdb.report.answers import KEY, answers
from upliftdb.report.campaigns import campaign_sentences
from upliftdb.report.facts import Facts
from upliftdb.report.formatting import Measure, count
from upliftdb.report.lists import drift_notes, exclusions, kept_list_notes
from upliftdb.report.overview import reading, row_counts, rules
from upliftdb.report.plans import plan_sentences
from upliftdb.results.reader import Results
from upliftdb.scoring import Scored

# Each step, by the model that starts it.
_STEPS = {
    "stg_uplift__request": "Reading and cleaning the data",
    "int_uplift__arm_spellings": "Splitting, checking and comparing the arms",
    "int_uplift__fitted": "Training and scoring",
    "int_uplift__dr_scores": "Evaluating, estimating effects and choosing a policy",
    "publish": "Publishing",
}
_SILENT_SECONDS = 5
_OUTPUTS = {
    "Report": "report.html",
    "Send list": "audience.csv",
    "Tables": "results.duckdb",
    "Parquet": "parquet",
}


class StepPrinter:
    """Prints each step when its first model starts, and the count of fitted models after a silence."""

    def __init__(self) -> None:
        self._started = self._printed = time.monotonic()

    def __call__(self, news: str) -> None:
        if news in _STEPS:
            self._print(f"[{list(_STEPS).index(news) + 1}/{len(_STEPS)}]", _STEPS[news])
        elif news.startswith(FITTED) and time.monotonic() - self._printed > _SILENT_SECONDS:
            self._print("", f"Trained {news.removeprefix(FITTED)} models")

    def _print(self, place: str, text: str) -> None:
        self._printed = time.monotonic()
        print(f"{place:5} {self._printed - self._started:5.1f}s  {text}", flush=True)


def printable(text: str) -> str:
    """Text from the data must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def print_summary(results: Results) -> None:
    facts, console = Facts(results), _console()
    for answer in answers(facts):
        console.print(
            printable(f"\n{answer.question} {answer.headline}"), style="bold", soft_wrap=True
        )
        for line in answer.lines:
            console.print(printable(f"  {line}"), soft_wrap=True)
    _print(KEY)
    if facts.answer("what_to_do")["answer"] == "follow_rules":
        _print(*(part for section in rules(facts) for part in section.parts))
    _print(" ".join(reading(facts)), row_counts(facts))
    print()
    for label, name in _OUTPUTS.items():
        if (results.folder / name).exists():
            print(f"{label:<10} {results.folder / name}")
    for note in kept_list_notes(results.kept_list):
        print(note)


def print_scored(scored: Scored, table_name: str | None = None) -> None:
    money = Measure.known_to(max((abs(row["profit"] or 0) for row in scored.arms), default=0) / 30)
    rows = [
        [
            row["best_arm"],
            count(row["n"]),
            count(row["n"] - row["n_sent"]),
            money.level(row["cost"]),
            money.level(row["profit"]),
        ]
        for row in scored.arms
    ]
    headers = ["Best arm", "People", "Held back or explored", "Cost of the rest", "Their profit"]
    notes = exclusions(scored.statuses) + drift_notes(scored.drift)
    title = f"Predicted, by the policy {scored.policy}:"
    _print(scored.reading, title, blocks.Table(headers, rows), *notes)
    places = " and ".join(filter(None, [scored.file.name and str(scored.file), table_name]))
    print(f"\nScores: {places}", *kept_list_notes(scored.kept_list), sep="\n")


def print_evaluated(results: Results, fingerprint: str) -> None:
    _print(*campaign_sentences(Facts(results), fingerprint))


def print_plan(plan: dict[str, Any]) -> None:
    _print(*plan_sentences(plan))


def print_assigned(counts: dict[str, int], salt: str, file: Path, outcomes: list[str]) -> None:
    _print(
        f"Assigned with the salt {salt}:",
        blocks.Table(["Arm", "Customers"], [[arm, count(n)] for arm, n in counts.items()]),
        f"Give each customer in {file} their arm. When the campaign is over, add to that file a column for "
        f"{' and '.join(outcomes)}, with 0 for those who did nothing, and run:",
    )
    print(f"  uplift run {shlex.quote(str(file.with_suffix('.yml')))}")


def _console() -> Console:
    width = None if sys.stdout.isatty() else 120
    return Console(markup=False, highlight=False, emoji=False, width=width)


def _print(*parts: blocks.Table | blocks.Chart | str) -> None:
    console = _console()
    for part in parts:
        console.print()
        if isinstance(part, str):
            console.print(printable(part), soft_wrap=True)
        else:
            console.print(_table(part if isinstance(part, blocks.Table) else part.values))


def _table(given: blocks.Table) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for at, header in enumerate(given.headers):
        is_text = at < given.n_texts
        table.add_column(printable(header), justify="left" if is_text else "right", overflow="fold")
    for row in given.rows:
        table.add_row(*map(printable, row))
    return table

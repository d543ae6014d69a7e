"""What a run prints: its steps as they start, then a short summary."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from upliftdb.formatting import interval, number
from upliftdb.results import Results
from upliftdb.study import Study

_STEPS = {
    "staging": "Reading and cleaning the data",
    "prepare": "Splitting, checking and comparing the arms",
    "fit": "Training and scoring",
    "evaluate": "Evaluating on the test set",
    "publish": "Publishing",
}


class StepPrinter:
    """Prints each step once, when its first model starts."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._reached = -1

    def __call__(self, model_path: str) -> None:
        folders = list(_STEPS)
        folder = Path(model_path).parts[0]
        # dbt interleaves cheap models of later steps, so a step starts only after the one before.
        if folder in folders and (folders.index(folder) == self._reached + 1 or folder == "publish"):
            self._reached = folders.index(folder)
            count = f"[{self._reached + 1}/{len(folders)}]"
            elapsed = time.monotonic() - self._started
            print(f"{count} {elapsed:5.1f}s  {_STEPS[folder]}", flush=True)


def printable(text: str) -> str:
    """Text from the data must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def print_summary(results: Results, study: Study) -> None:
    console = Console(
        markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120
    )
    for part in (
        *_rows(results),
        *_effects(results),
        *_balance(results),
        *_deciles(results, study),
        *_warnings(results),
    ):
        console.print()
        console.print(printable(part) if isinstance(part, str) else part)
    console.print(f"\nTables: {results.database}", soft_wrap=True)


def _table(title: str, headers: list[str], rows: Iterable[list[str]], labels: int) -> Table:
    """A table whose first `labels` columns are text, and the rest numbers."""
    table = Table(
        title=printable(title),
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        min_width=min(len(title), 70),
    )
    for position, header in enumerate(headers):
        table.add_column(header, justify="left" if position < labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def _rows(results: Results) -> Iterable[Table]:
    counts = results.rows("from uplift__row_counts order by reason != 'used', reason, arm")
    rows = ([row["arm"] or "", row["reason"], f"{row['n']:,}"] for row in counts)
    yield _table("Arms", ["arm", "rows are", "rows"], rows, labels=2)


def _effects(results: Results) -> Iterable[Table]:
    rows = (
        [
            row["outcome"],
            row["arm"],
            number(row["mean_treated"]),
            number(row["mean_control"]),
            number(row["uplift"], signed=True),
            interval(row),
        ]
        for row in results.rows("from uplift__naive")
    )
    headers = ["outcome", "arm", "treated", "control", "uplift", "95% interval"]
    yield _table("Naive uplift: treated mean less control mean", headers, rows, labels=2)


def _balance(results: Results) -> Iterable[str]:
    for row in results.rows(
        "select concat_ws(' = ', feature, level) as name, arm, smd from uplift__balance "
        "where sample = 'raw' and smd is not null order by abs(smd) desc, name, arm limit 1"
    ):
        yield (
            f"Balance: the largest standardised difference is {row['smd']:+.3f}, on "
            f"{row['name']} in {row['arm']}. Under 0.1 either way is good."
        )


def _deciles(results: Results, study: Study) -> Iterable[Table]:
    learner, outcome = study.learners[0], study.outcomes[0].column
    deciles = results.rows(
        "from uplift__deciles where learner = ? and outcome = ? order by arm, decile",
        learner,
        outcome,
    )
    for arm in dict.fromkeys(row["arm"] for row in deciles):
        rows = (
            [
                str(row["decile"]),
                f"{row['n_treated']:,}",
                f"{row['n_control']:,}",
                number(row["predicted_uplift"], signed=True),
                number(row["actual_uplift"], signed=True),
                interval(row),
            ]
            for row in deciles
            if row["arm"] == arm
        )
        headers = ["decile", "treated", "control", "predicted", "actual", "95% interval"]
        yield _table(f"Test-set deciles: {outcome}, {arm}, learner {learner}", headers, rows, 0)


def _warnings(results: Results) -> Iterable[str]:
    warnings = results.rows("select message from uplift__checks where status = 'warn'")
    for row in warnings[:10]:
        yield f"Warning: {row['message']}"
    if len(warnings) > 10:
        yield f"{len(warnings) - 10} more warnings are in uplift__checks."

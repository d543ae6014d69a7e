"""What a run prints: its steps as they start, then a short summary."""

from __future__ import annotations

import re
import shlex
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from upliftdb.report.advice import advice, exclusions
from upliftdb.report.formatting import interval, number
from upliftdb.report.lists import drift_notes, kept_list_notes
from upliftdb.report.plans import plan_sentences
from upliftdb.results.reader import Results
from upliftdb.scoring import Scored
from upliftdb.study.schema import Study

# Each step, by the model that starts it.
_STEPS = {
    "stg_uplift__request": "Reading and cleaning the data",
    "int_uplift__arm_spellings": "Splitting, checking and comparing the arms",
    "int_uplift__fitted": "Training and scoring",
    "int_uplift__dr_scores": "Evaluating, estimating effects and choosing a policy",
    "publish": "Publishing",
}
_OUTPUTS = {
    "Report": "report.html",
    "Send list": "audience.csv",
    "Tables": "results.duckdb",
    "Parquet": "parquet",
}


class StepPrinter:
    """Prints each step once, when its first model starts."""

    def __init__(self) -> None:
        self._started = time.monotonic()

    def __call__(self, model: str) -> None:
        if model in _STEPS:
            count = f"[{list(_STEPS).index(model) + 1}/{len(_STEPS)}]"
            print(f"{count} {time.monotonic() - self._started:5.1f}s  {_STEPS[model]}", flush=True)


def printable(text: str) -> str:
    """Text from the data must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def print_summary(results: Results, study: Study) -> None:
    _print(
        *_rows(results),
        *_effects(results),
        *_adjusted_effects(results, study),
        *_balance(results),
        *_deciles(results, study),
        *_verdicts(results),
        "Recommendation: " + " ".join(advice(results)),
        *_warnings(results),
    )
    print()
    for label, name in _OUTPUTS.items():
        if (results.folder / name).exists():
            print(f"{label:<10} {results.folder / name}")
    for note in kept_list_notes(results.kept_list):
        print(note)


def print_scored(scored: Scored, table_name: str | None = None) -> None:
    rows = (
        [
            row["best_arm"],
            f"{row['n']:,}",
            f"{row['n'] - row['n_sent']:,}",
            number(row["cost"]),
            number(row["profit"]),
        ]
        for row in scored.arms
    )
    headers = ["best arm", "units", "held back or explored", "cost of the rest", "their profit"]
    notes = exclusions(scored.statuses) + drift_notes(scored.drift)
    table = _table(f"Predicted, by the policy {scored.policy}", headers, rows, labels=1)
    _print(scored.reading, table, *notes)
    places = " and ".join(filter(None, [scored.file.name and str(scored.file), table_name]))
    print(f"\nScores: {places}", *kept_list_notes(scored.kept_list), sep="\n")


def print_evaluated(results: Results, fingerprint: str) -> None:
    rows = results.rows("from uplift__monitoring where fingerprint = ?", fingerprint)
    _print(*(f"{row['outcome']}, {row['arm']}: {row['status']}" for row in rows))


def print_plan(plan: dict[str, Any]) -> None:
    _print(*plan_sentences(plan))


def print_assigned(counts: dict[str, int], salt: str, file: Path, outcomes: list[str]) -> None:
    rows = ([arm, f"{n:,}"] for arm, n in counts.items())
    _print(
        _table(f"Assigned with the salt {salt}", ["arm", "customers"], rows, labels=1),
        f"Give each customer in {file} their arm. When the campaign is over, add to that file a column for "
        f"{' and '.join(outcomes)}, with 0 for those who did nothing, and run:",
    )
    print(f"  uplift run {shlex.quote(str(file.with_suffix('.yml')))}")


def _print(*parts: Table | str) -> None:
    width = None if sys.stdout.isatty() else 120
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    for part in parts:
        console.print()
        console.print(printable(part) if isinstance(part, str) else part)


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


def _rows(results: Results) -> Iterable[Table | str]:
    for row in results.rows("select message from uplift__checks where check_name = 'source'"):
        yield row["message"]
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


def _adjusted_effects(results: Results, study: Study) -> Iterable[Table]:
    is_observational = study.design == "observational"
    effects = results.rows(
        "from uplift__effects where is_headline and method != 'naive' and (estimand = 'ate' or ?)",
        is_observational,
    )
    rows = (
        [
            row["outcome"],
            row["arm"],
            row["estimand"].upper(),
            "withheld" if row["reason"] else number(row["estimate"], signed=True),
            interval(row),
        ]
        for row in effects
    )
    if effects:
        headers = ["outcome", "arm", "estimand", "uplift", "95% interval"]
        yield _table("Headline uplift, adjusted for the features", headers, rows, labels=3)


def _verdicts(results: Results) -> Iterable[str]:
    for row in results.rows("from uplift__verdict where qini is not null"):
        yield f"{row['outcome']}, {row['arm']}: {row['message']}"


def _balance(results: Results) -> Iterable[str]:
    largest = {
        sample: f"{row['smd']:+.3f}, on {row['name']} in {row['arm']}"
        for sample in ("raw", "weighted")
        for row in results.rows(
            "select concat_ws(' = ', feature, level) as name, arm, smd from uplift__balance "
            "where sample = ? and smd is not null order by abs(smd) desc, name, arm limit 1",
            sample,
        )
    }
    if "raw" in largest:
        after = f" After weighting it is {largest['weighted']}." if "weighted" in largest else ""
        yield (
            f"Balance: the largest standardised difference is {largest['raw']}.{after} "
            "Under 0.1 either way is good."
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

"""A run's public tables, with the names and units that its figures are given in."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from upliftdb.report.formatting import Measure

if TYPE_CHECKING:
    from upliftdb.results.reader import Results

Row = dict[str, Any]
# Labels that do not read as a name without their column.
_BARE = {"true", "false", "yes", "no", "off", "none"}


class Facts:
    def __init__(self, results: Results) -> None:
        self.results = results
        self._tables: dict[str, list[Row]] = {}
        # By table and columns, the rows that have each set of values.
        self._indexes: dict[tuple[str, ...], dict[tuple[object, ...], list[Row]]] = {}

    def table(self, name: str, **equal: object) -> list[Row]:
        """The rows that have these values. A table that the run did not make has none."""
        if name not in self._tables:
            self._tables[name] = self.results.rows(f"from uplift__{name}") if self.has(name) else []
        if (index := self._indexes.get((name, *equal))) is None:
            index = self._indexes[name, *equal] = {}
            for row in self._tables[name]:
                index.setdefault(tuple(row[column] for column in equal), []).append(row)
        return [*index.get(tuple(equal.values()), [])]

    def has(self, name: str) -> bool:
        return f"uplift__{name}" in self._names

    def answer(self, question: str) -> Row:
        return self.table("answers", question=question)[0]

    @cached_property
    def _names(self) -> list[str]:
        return self.results.tables()

    @cached_property
    def run(self) -> Row:
        return self.table("runs", run_id=self.table("naive")[0]["run_id"])[0]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The study, less the settings that it leaves at their defaults."""
        return json.loads(self.run["settings"])

    @property
    def economics(self) -> dict[str, Any]:
        return self.settings.get("economics", {})

    @property
    def has_prices(self) -> bool:
        return bool(set(self.economics) & {"value", "contact_cost", "incentive"})

    @property
    def is_observational(self) -> bool:
        return self.settings.get("design") == "observational"

    @property
    def decisive(self) -> str:
        """The outcome that the decision rests on."""
        return self.answer("what_to_do")["outcome"]

    @cached_property
    def outcomes(self) -> dict[str, dict[str, Any]]:
        """Each outcome's settings, the decisive one first."""
        outcomes = sorted(self.settings["outcomes"], key=lambda o: o["column"] != self.decisive)
        return {each["column"]: each for each in outcomes}

    @cached_property
    def arms(self) -> list[str]:
        return [*dict.fromkeys(row["arm"] for row in self.table("naive"))]

    @cached_property
    def headlines(self) -> list[Row]:
        place = {name: at for at, name in enumerate(self.outcomes)}
        return sorted(
            self.table("headlines"), key=lambda r: (place[r["outcome"]], self.arms.index(r["arm"]))
        )

    @cached_property
    def control(self) -> str:
        labels = [row["arm"] for row in self.table("row_counts", reason="used")]
        return self.arm(next(label for label in labels if label not in self.arms))

    def arm(self, label: str) -> str:
        is_bare = label.lower() in _BARE or label.replace(".", "").isdigit()
        is_bare |= len(label) < 3 and label.isascii()
        return f"{self.settings['treatment']['column']} = {label}" if is_bare else label

    def outcome(self, column: str) -> str:
        positive = self.outcomes[column].get("positive")
        return column if positive is None else f"{column} = {positive}"

    def about(self, outcome: str, arm: str) -> str:
        return f"{self.outcome(outcome)}, {self.arm(arm)}"

    def wants_more(self, outcome: str) -> bool:
        return self.outcomes[outcome].get("goal") != "decrease"

    def measure(self, outcome: str) -> Measure:
        return self._measures[outcome]

    @cached_property
    def _measures(self) -> dict[str, Measure]:
        measures = {}
        for outcome in self.outcomes:
            rows = self.table("headlines", outcome=outcome)
            margin = _least_margin(rows) or _least_margin(self.table("naive", outcome=outcome))
            is_share = rows[0]["is_binary"]
            unit = None if is_share else self.outcomes[outcome].get("measured_in")
            measures[outcome] = Measure.known_to(margin, is_share, unit)
        return measures

    @cached_property
    def money(self) -> Measure:
        """For profits and costs. Without prices, for totals of the decisive outcome."""
        if not self.has_prices and self.measure(self.decisive).is_share:
            return Measure(0)
        currency = (
            self.economics.get("currency")
            if self.has_prices
            else self.measure(self.decisive).currency
        )
        return Measure.known_to(_least_margin(self.table("policy_worth")) or 10, False, currency)

    @property
    def worth(self) -> str:
        """What a policy's figure is called."""
        if self.has_prices:
            return "Profit"
        return f"{'Rise' if self.wants_more(self.decisive) else 'Fall'} in {self.outcome(self.decisive)}"

    def statuses(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for row in self.table("list_summary"):
            counts[row["status"]] = counts.get(row["status"], 0) + row["n"]
        return counts


@dataclass(frozen=True)
class Pair:
    """The facts about one outcome and one arm."""

    facts: Facts
    outcome: str
    arm: str

    def rows(self, table: str, **equal: object) -> list[Row]:
        return self.facts.table(table, outcome=self.outcome, arm=self.arm, **equal)

    @property
    def measure(self) -> Measure:
        return self.facts.measure(self.outcome)

    @property
    def verdict(self) -> Row:
        return self.rows("verdict")[0]


def _least_margin(rows: list[Row]) -> float | None:
    margins = [(r["ci_upper"] - r["ci_lower"]) / 2 for r in rows if r["ci_lower"] is not None]
    return min(filter(None, margins), default=None)

"""Phrases that the report's answers share."""

from __future__ import annotations

import json
from typing import Any

from upliftdb.report.formatting import number
from upliftdb.results.reader import Results

LATEST_RUN = "from uplift__runs where run_id = (select run_id from uplift__naive limit 1)"
_MOST_LINES = 6


def settings(results: Results) -> dict[str, Any]:
    """The study, less the settings that it leaves at their defaults."""
    return json.loads(results.rows(LATEST_RUN)[0]["settings"])


def has_prices(results: Results) -> bool:
    return bool(set(settings(results).get("economics", {})) - {"outcome"})


def goals(results: Results) -> dict[str, int]:
    outcomes = settings(results)["outcomes"]
    return {each["column"]: -1 if each.get("goal") == "decrease" else 1 for each in outcomes}


def arm_name(arm: str, starts_sentence: bool = False) -> str:
    """A label such as 1 or Yes does not read as a name."""
    if arm.lower() in ("1", "1.0", "true", "yes", "y", "on", "treated", "treatment"):
        return "The treatment" if starts_sentence else "the treatment"
    return f"{'Arm' if starts_sentence else 'arm'} {arm}" if len(arm) < 3 and arm.isascii() else arm


def between(low: float | None, high: float | None) -> str:
    return "" if low is None else f" (95% interval {number(low)} to {number(high)})"


def some(lines: list[str]) -> list[str]:
    rest = [f"{len(lines) - _MOST_LINES} more are below."] if len(lines) > _MOST_LINES else []
    return lines[:_MOST_LINES] + rest

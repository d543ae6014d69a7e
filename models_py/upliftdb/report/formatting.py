"""Numbers as people read them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


def number(value: float | None, signed: bool = False) -> str:
    """Fewer decimals for larger values, so that rates and money both read well."""
    if value is None:
        return "n/a"
    size = abs(value)
    decimals = 0 if size >= 100 or size == 0 else 2 if size >= 10 else 6 if 0 < size < 0.0001 else 4
    return f"{value:{'+' if signed else ''},.{decimals}f}"


def interval(row: Mapping[str, Any]) -> str:
    if row["ci_lower"] is None:
        return "n/a"
    return f"{number(row['ci_lower'], signed=True)} to {number(row['ci_upper'], signed=True)}"


def percent(share: float, signed: bool = False) -> str:
    """Whole percents from 10% up, and more decimals below."""
    size = abs(100 * share)
    decimals = 0 if size >= 9.95 or size == 0 else 1 if size >= 0.095 else 2
    return f"{100 * share:{'+' if signed else ''},.{decimals}f}%"


@dataclass(frozen=True)
class Measure:
    is_binary: bool

    def level(self, value: float) -> str:
        return f"{100 * value:.2f}%" if self.is_binary else number(value)

    def change(self, value: float) -> str:
        return f"{100 * value:+.2f} points" if self.is_binary else number(value, signed=True)

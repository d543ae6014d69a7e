"""Numbers as people read them."""

from __future__ import annotations

from collections.abc import Mapping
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

"""Numbers as people read them. Every figure in a sentence, a table or a chart's label comes from here."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}


def count(n: float, one: str = "", many: str = "") -> str:
    plural = many or (one and f"{one}s")
    return f"{round(n):,} {one if round(n) == 1 else plural}".strip()


def people(n: float) -> str:
    return count(n, "person", "people")


def roughly(n: float) -> str:
    """Two digits of an estimate that has no more."""
    return count(round(n, 2 - len(str(round(n)))))


def percent(share: float, signed: bool = False) -> str:
    """Whole percents from 10% up, and more decimals below."""
    size = abs(100 * share)
    decimals = 0 if size >= 9.95 or size == 0 else 1 if size >= 0.095 else 2
    return f"{100 * share:{'+' if signed else ''}z,.{decimals}f}%"


@dataclass(frozen=True)
class Measure:
    """How one quantity is written. All its figures have the same decimals."""

    decimals: int
    is_share: bool = False
    currency: str | None = None

    @classmethod
    def known_to(
        cls, margin: float | None, is_share: bool = False, currency: str | None = None
    ) -> Measure:
        """With the decimals that mean something, for figures that may be out by `margin`."""
        margin = abs(margin or 0.1) * (100 if is_share else 1)
        decimals = min(max(math.ceil(-math.log10(margin / 3)), int(is_share)), 12)
        return cls(2 if currency and decimals == 1 else decimals, is_share, currency)

    def scaled(self, value: float) -> float:
        return 100 * value if self.is_share else value

    def level(self, value: float | None) -> str:
        return "n/a" if value is None else self._digits(value) + "%" * self.is_share

    def change(self, value: float | None) -> str:
        return "n/a" if value is None else self._digits(value, "+") + " points" * self.is_share

    def size(self, value: float) -> str:
        """A change, for a sentence that says its direction."""
        digits = self._digits(abs(value))
        return digits + (" point" if digits == "1" else " points") * self.is_share

    def interval(self, row: Mapping[str, Any], prefix: str = "") -> str:
        low, high = row[f"{prefix}ci_lower"], row[f"{prefix}ci_upper"]
        if low is None or high is None or low == high:
            return ""
        return f" ({self._digits(low)} to {self._digits(high)})"

    def estimate(self, row: Mapping[str, Any], name: str, prefix: str = "") -> str:
        """As in: +2.7 points (2.1 to 3.3)."""
        return self.change(row[name]) + self.interval(row, prefix)

    def total(self, row: Mapping[str, Any], name: str = "profit", prefix: str = "") -> str:
        """As in: $11,534 (5,000 to 18,000)."""
        return self.level(row[name]) + self.interval(row, prefix)

    def _digits(self, value: float, sign: str = "-") -> str:
        text = f"{self.scaled(value):{sign}z,.{self.decimals}f}"
        symbol = _SYMBOLS.get((self.currency or "").upper(), self.currency)
        if not symbol:
            return text
        digits = text.lstrip("+-")
        if symbol[-1].isalpha():
            return f"{text} {symbol}"
        return text.removesuffix(digits) + symbol + digits


def exactly(value: float, currency: str | None = None, is_share: bool = False) -> Measure:
    """The measure that writes a figure from the study file as it was typed."""
    decimals = len(f"{value * (100 if is_share else 1):.8f}".rstrip("0").partition(".")[2])
    return Measure(2 if currency and decimals == 1 else decimals, is_share, currency)


# For figures that have no unit, such as a standardised difference.
RATIO = Measure(2)

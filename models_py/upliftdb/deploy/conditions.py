"""A condition on one feature: as SQL on the user's column, as SQL on its encoding, and in words."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa

from upliftdb.deploy.formula import double
from upliftdb.engines.database import literal, quote


@dataclass(frozen=True)
class Condition:
    """Over `low` and up to `high`; or for a category, among `codes` or among all the others."""

    feature: int
    low: float = -math.inf
    high: float = math.inf
    codes: tuple[int, ...] = ()
    is_negated: bool = False
    takes_values: bool = True
    takes_gaps: bool = False
    is_flag: bool = False

    def sql(self, name: str, write: Callable[[Any], str]) -> str:
        if not self.takes_values:
            return f"{name} is null"
        tests = [f"{name} > {write(self.low)}"] if self.low > -math.inf else []
        tests += [f"{name} <= {write(self.high)}"] if self.high < math.inf else []
        if self.codes:
            listed = ", ".join(sorted(map(write, self.codes)))
            tests.append(f"{name} {'not in' if self.is_negated else 'in'} ({listed})")
        known = " and ".join(tests) or f"{name} is not null"
        return f"({known} or {name} is null)" if self.takes_gaps else known


@dataclass(frozen=True)
class Vocabulary:
    features: dict[int, dict[str, Any]]
    # By feature, then code.
    levels: dict[int, dict[int, str]]

    @classmethod
    def read(cls, features: pa.Table, spellings: pa.Table) -> Vocabulary:
        levels: dict[int, dict[int, str]] = {}
        for row in spellings.select(["feature_id", "code", "level"]).drop_null().to_pylist():
            levels.setdefault(row["feature_id"], {})[row["code"]] = row["level"]
        return cls({row["feature_id"]: row for row in features.to_pylist()}, levels)

    def predicate(self, condition: Condition) -> str:
        """On the columns of uplift__units."""
        feature = self.features[condition.feature]

        def write(value: Any) -> str:
            text = self._value(condition.feature, value)
            if feature["kind"] == "category":
                return literal(text)
            if feature["kind"] == "date":
                return f"{'timestamp' if ' ' in text else 'date'} '{text}'"
            # SQL reads a long decimal to another double than Python wrote, unless it has an exponent.
            return double(value) if len(text) > 14 else text

        return condition.sql(quote(feature["output_name"]), write)

    def encoded(self, condition: Condition) -> str:
        """On a relation from the macro `encode`, in any dialect. A level with no code is no gap."""
        at = condition.feature
        if self.features[at]["kind"] != "category":
            return condition.sql(f"v{at}", double)
        return condition.sql(f"(case when f{at} is not null then coalesce(v{at}, -1) end)", str)

    def words(self, condition: Condition) -> str:
        at, feature = condition.feature, self.features[condition.feature]
        over, up_to = ("after", "up to") if feature["kind"] == "date" else ("over", "at most")
        parts = [f"{over} {self._value(at, condition.low)}"] if condition.low > -math.inf else []
        parts += [f"{up_to} {self._value(at, condition.high)}"] if condition.high < math.inf else []
        if parts and condition.is_flag:
            parts = ["1" if condition.low > -math.inf else "0"]
        if names := sorted(self._value(at, code) for code in condition.codes):
            listed = " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
            parts = [f"not {listed}" if condition.is_negated else listed]
        known = " and ".join(parts) or "not missing"
        if not condition.takes_values:
            return f"{feature['feature']} is missing"
        return f"{feature['feature']} is {known}{' (or missing)' if condition.takes_gaps else ''}"

    def _value(self, feature: int, value: float) -> str:
        kind = self.features[feature]["kind"]
        if kind == "category":
            return self.levels[feature][int(value)]
        if kind == "date":
            moment = datetime(1970, 1, 1) + timedelta(microseconds=round(value * 864e8))
            return str(moment).removesuffix(" 00:00:00")
        return repr(float(value)).removesuffix(".0")

"""One deployed prediction: a constant, a few slopes and some small trees, in Numba and as SQL.

Leaves hold whole numbers, so every engine adds them up to the same total in any order.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from upliftdb.learners.kernels import kernel
from upliftdb.learners.parallel import in_threads, slices
from upliftdb.learners.serialisation import storable
from upliftdb.learners.walking import LEAF, ROWS_A_TASK, Nodes, walk

N_REASONS = 3
# Parsers recurse through a long sum, so its terms are bracketed in groups.
_TERMS_A_GROUP = 16


@storable("Test")
@dataclass(frozen=True)
class Test:
    """Whether a feature is at most `limit` or, for a category, has one of the `codes`."""

    feature: int
    limit: float | None
    codes: list[int]
    passes_gaps: bool

    def sql(self) -> str:
        name = f"v{self.feature}"
        if self.limit is None:
            test = f"{name} in ({', '.join(map(str, self.codes))})" if self.codes else "false"
        else:
            test = f"{name} <= {double(self.limit)}"
        return f"{test} or {name} is null" if self.passes_gaps else test


@storable("Slope")
@dataclass(frozen=True)
class Slope:
    """A straight line between `low` and `high` that is flat beyond them. A gap adds nothing."""

    feature: int
    low: float
    high: float
    centre: float
    slope: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        line = self.slope * (values.clip(self.low, self.high) - self.centre)
        return np.where(np.isnan(line), 0, line)

    def sql(self) -> str:
        name, low, high = f"v{self.feature}", double(self.low), double(self.high)
        kept = (
            f"case when {name} < {low} then {low} when {name} > {high} then {high} else {name} end"
        )
        return f"coalesce({double(self.slope)} * ({kept} - ({double(self.centre)})), 0)"


@storable("Formula")
@dataclass(frozen=True)
class Formula:
    level: float
    slopes: list[Slope]
    # What one unit of a leaf is worth.
    scale: float
    tests: list[Test]
    # As in Nodes. An inner node's value is the mean of the leaves under it.
    test: np.ndarray
    child: np.ndarray
    value: np.ndarray

    def predict(self, v: np.ndarray, sign: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """`v` has a row for each feature. Given a `sign`, this also finds the features that most
        move each prediction that way, with -1 where too few do."""

        def part(rows: slice) -> None:
            own = np.ascontiguousarray(v[:, rows])
            shares = np.zeros(own.shape if sign else (0, 0), np.float32)
            sums = walk(own, *self._nodes, shares)
            result[rows] = self.level + self.scale * sums
            for slope in self.slopes:
                result[rows] += (line := slope.apply(own[slope.feature]))
                if sign:
                    shares[slope.feature] += line / self.scale
            if sign:
                reasons[:, rows] = _largest(shares, sign)

        result = np.empty(v.shape[1])
        reasons = np.empty((N_REASONS if sign else 0, v.shape[1]), np.int16)
        in_threads(part, slices(v.shape[1], ROWS_A_TASK))
        return result, reasons

    def sql(self, double_type: str) -> str:
        """An expression over v0, v1 and so on, which means the same in every dialect."""
        tests = [test.sql() for test in self.tests]

        def branch(tree: int, node: int) -> str:
            cases = []
            while self.test[tree, node] != LEAF:
                child = self.child[tree, node]
                cases.append(f"when {tests[self.test[tree, node]]} then {branch(tree, child)}")
                node = child + 1
            leaf = str(self.value[tree, node])
            return f"case {' '.join(cases)} else {leaf} end" if cases else leaf

        terms = [f"cast({double(self.level)} as {double_type})", *(s.sql() for s in self.slopes)]
        if trees := [branch(tree, 0) for tree in range(len(self.test))]:
            terms.append(f"{double(self.scale)} * ({_sum(trees)})")
        return _sum(terms)

    @functools.cached_property
    def _nodes(self) -> Nodes:
        width = 3 + max((code for test in self.tests for code in test.codes), default=0)
        failing = np.ones((len(self.tests), width), np.uint8)
        for row, test in zip(failing, self.tests, strict=True):
            row[test.codes], row[-1] = 0, not test.passes_gaps
        feature = np.array([test.feature for test in self.tests], np.int64)
        return Nodes(
            feature,
            np.array([test.limit for test in self.tests], np.float64),
            failing,
            np.array([test.passes_gaps for test in self.tests], np.bool_),
            feature.argsort(),
            self.test,
            self.child,
            self.value.astype(np.float64),
        )


def double(number: float) -> str:
    """Without an exponent, SQL reads a decimal, which may round to another double."""
    text = repr(float(number)).removesuffix(".0")
    return text if "e" in text or (text.lstrip("-").isdigit() and len(text) < 10) else f"{text}e0"


def _sum(terms: list[str]) -> str:
    while len(terms) > _TERMS_A_GROUP:
        terms = [f"({_sum(terms[group])})" for group in slices(len(terms), _TERMS_A_GROUP)]
    return "\n      + ".join(terms)


@kernel()
def _largest(shares: np.ndarray, sign: int) -> np.ndarray:
    """A share under a twentieth of the row's largest, of either sign, is not worth naming."""
    found = np.full((N_REASONS, shares.shape[1]), -1, np.int16)
    least = np.zeros(shares.shape[1], np.float32)
    for share in shares:
        for i in range(len(least)):
            least[i] = max(least[i], abs(share[i]) / np.float32(20))
    for names in found:
        best = least.copy()
        for feature in range(len(shares)):
            share = shares[feature]
            for i in range(len(best)):
                own = np.float32(sign) * share[i]
                names[i] = feature if own > best[i] else names[i]
                best[i] = max(own, best[i])
        for i in range(len(best)):
            if names[i] >= 0:
                shares[names[i], i] = 0
    return found

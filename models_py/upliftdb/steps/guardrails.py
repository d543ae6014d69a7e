"""The lowest price on harm at which the targeted policy keeps to every guardrail.

It is first found on the study's rows, by their measured harm. That says how much predicted harm
is allowed, and a list's own price then keeps the deployed model's predictions to as much.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from upliftdb.steps.relations import Relation, first_row, numbers

_HALVINGS = 12


@dataclass(frozen=True)
class Options:
    """Arrays by decision and treated arm. An arm that is closed has 0 in each."""

    table: pa.Table
    place: tuple[np.ndarray, np.ndarray]

    @classmethod
    def read(cls, table: pa.Table) -> Options:
        decision = np.unique(numbers(table, "decision_id"), return_inverse=True)[1]
        return cls(table, (decision, numbers(table, "arm_id") - 1))

    def __getitem__(self, column: str) -> np.ndarray:
        values = np.zeros([at.max() + 1 for at in self.place])
        values[self.place] = numbers(self.table, column)
        return values

    def constant(self, column: str) -> float:
        return float(numbers(self.table[:1], column).astype(float)[0])

    def lowest_price(
        self, is_safe: Callable[[np.ndarray], bool]
    ) -> tuple[float, np.ndarray] | None:
        """With the share of each option that is then chosen; None if no price is safe."""
        gain, cost, budget = self["gain"], self["cost"], self.constant("budget")
        penalty = (0.9 + 0.2 * self["draw"]) * self["excess"]

        def chosen(price: float) -> np.ndarray:
            return _within_budget(np.where(gain > 0, gain - price * penalty, 0), cost, budget)

        typical = np.abs(gain).sum() / max(np.abs(penalty).sum(), 1e-300)
        low = 0.0
        for high in (0.0, *(typical * 1.5 ** np.arange(-12, 24))):
            if (shares := chosen(high)).any() and is_safe(shares):
                break
            low = high
        else:
            return None
        for _ in range(_HALVINGS if high else 0):
            middle = (low + high) / 2
            low, high = (low, middle) if is_safe(chosen(middle)) else (middle, high)
        return high, chosen(high)


def by_measured_harm(study: Relation, options: Relation) -> pa.Table:
    guardrails = json.loads(first_row(study)["plan"])["guardrails"]
    row = dict.fromkeys(["harm_price", *(f"allowed_{each['outcome_id']}" for each in guardrails)])
    if guardrails and len(table := options.table()):
        found = Options.read(table)
        harms = [_Harm(found, each["outcome_id"], each["most"]) for each in guardrails]
        if safe := found.lowest_price(lambda shares: all(h.room(shares) >= 0 for h in harms)):
            row["harm_price"], shares = safe
            for harm in harms:
                row[f"allowed_{harm.outcome}"] = harm.predicted(shares) + harm.room(shares)
    elif not guardrails:
        row["harm_price"] = 0.0
    return pa.Table.from_pylist([row], pa.schema(dict.fromkeys(row, pa.float64())))


def by_predicted_harm(options: Relation) -> pa.Table:
    price = None
    if len(table := options.table()):
        found = Options.read(table)
        weight, ids = (
            found["weight"],
            [n[8:] for n in table.column_names if n.startswith("allowed_")],
        )
        slack = [found.constant(f"allowed_{at}") * weight - found[f"predicted_{at}"] for at in ids]
        safe = found.lowest_price(lambda shares: all(np.sum(shares * s) >= 0 for s in slack))
        price = safe[0] if safe else None
    return pa.table({"harm_price": pa.array([price], pa.float64())})


class _Harm:
    """One guarded outcome's harm for each treated unit, under any choice of options."""

    def __init__(self, options: Options, outcome: int, most: float) -> None:
        self.outcome, self.most, self.margin = outcome, most, options.constant("safety_margin")
        self.weight, self.block = options["weight"], options["block_id"].max(axis=1).astype(int)
        self.modelled, self.measured, self.size = (
            options[f"{name}_{outcome}"] for name in ("predicted", "measured", "size")
        )
        arms = np.eye(self.weight.shape[1])
        self.by_arm = np.array(
            [self._measure(np.broadcast_to(arm, self.weight.shape)) for arm in arms]
        )

    def predicted(self, shares: np.ndarray) -> float:
        return float(np.sum(shares * self.modelled) / max(np.sum(shares * self.weight), 1e-300))

    def room(self, shares: np.ndarray) -> float:
        """How far the harm is under the guardrail, after a margin for its error.

        Few units measure their own harm poorly. They then lean on their arms' averages, from which
        they are taken to differ by about half of that harm and the guardrail together.
        """
        own, noise = self._measure(shares)
        mix = np.sum(shares * self.weight, axis=0) / max(np.sum(shares * self.weight), 1e-300)
        means, variances = self.by_arm.T
        prior = mix @ means + self.predicted(shares) - mix @ self._predicted_by_arm()
        prior_noise = float(mix @ np.sqrt(variances)) ** 2
        spread = ((mix @ np.abs(means) + self.most) / 2) ** 2
        extra = max(noise - prior_noise, 0)
        trust = spread / (spread + extra) if extra else 1.0
        error = np.sqrt(min(noise, prior_noise) + trust * extra)
        return float(self.most - prior - trust * (own - prior) - self.margin * error)

    def _predicted_by_arm(self) -> np.ndarray:
        return self.modelled.sum(axis=0) / np.maximum(self.weight.sum(axis=0), 1e-300)

    def _measure(self, shares: np.ndarray) -> tuple[float, float]:
        """The doubly robust mean, and its variance."""
        totals, sizes = (
            np.bincount(self.block, np.einsum("ij,ij->i", shares, each))
            for each in (self.measured, self.size)
        )
        if not sizes.sum():
            return 0.0, 0.0
        mean = totals.sum() / sizes.sum()
        return mean, float(np.sum((totals - mean * sizes) ** 2) / sizes.sum() ** 2)


def _within_budget(merit: np.ndarray, cost: np.ndarray, budget: float) -> np.ndarray:
    """The share of each option that a list takes. NaN is no budget."""

    def best(rate: float) -> np.ndarray:
        net = np.where(merit > 0, merit - rate * cost, 0)
        return (np.arange(net.shape[1]) == net.argmax(axis=1)[:, None]) * (net > 0) * 1.0

    if not np.sum((plenty := best(0)) * cost) > budget:
        return plenty
    low, high = 0.0, float(np.max(merit / np.where(cost > 0, cost, np.inf))) * 1.001
    for _ in range(16):
        middle = np.sqrt(max(low, high * 1e-6) * high)
        low, high = (middle, high) if np.sum(best(middle) * cost) > budget else (low, middle)
    # What is left goes to a share of those at the margin.
    under, over = best(high), best(low)
    spent = np.sum(under * cost)
    return under + (over - under) * (budget - spent) / (np.sum(over * cost) - spent)

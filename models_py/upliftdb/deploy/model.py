"""The deployed model: a formula for each prediction that a send list needs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from upliftdb.deploy.formula import N_REASONS, Formula
from upliftdb.learners.serialisation import storable


def prediction_names(outcomes: list[int], n_treated: int) -> list[str]:
    """By outcome and arm, as macros/policy/offers.sql reads them. `odds` are an arm's log odds
    against the control, and `treated` stands in for `untreated` and `effect` if nothing was learned."""
    arms = range(1, n_treated + 1)
    return [
        *(f"untreated_{outcome}" for outcome in outcomes),
        *(f"{kind}_{o}_{arm}" for kind in ("effect", "treated") for o in outcomes for arm in arms),
        *(f"odds_{arm}" for arm in arms),
    ]


def reason_names(n_treated: int) -> list[str]:
    """Each holds a feature's id, and has a column `<name>_value` beside it."""
    return [f"reason_{arm}_{at + 1}" for arm in range(1, n_treated + 1) for at in range(N_REASONS)]


@storable("Deployed")
@dataclass(frozen=True)
class Deployed:
    # The outcomes that a list depends on. Reasons are about the first, whose goal has this sign.
    outcomes: list[int]
    goal_sign: int
    n_treated: int
    # A prediction that the study has no use for has none.
    formulas: dict[str, Formula]

    def predict(self, v: np.ndarray) -> dict[str, np.ndarray]:
        """From a row for each feature. NaN stands for no value."""
        columns = {}
        explained = {f"effect_{self.outcomes[0]}_{a}": a for a in range(1, self.n_treated + 1)}
        for name, formula in self.formulas.items():
            sign = self.goal_sign if name in explained else 0
            columns[name], reasons = formula.predict(v, sign)
            for at, features in enumerate(reasons, start=1):
                reason, values = (
                    f"reason_{explained[name]}_{at}",
                    v[features, np.arange(v.shape[1])],
                )
                columns[reason] = features
                columns[f"{reason}_value"] = _six_digits(np.where(features < 0, 0, values))
        return columns


def _six_digits(values: np.ndarray) -> np.ndarray:
    size = np.log10(np.maximum(np.abs(values), 1e-15))
    scale = (10.0 ** np.arange(21))[np.nan_to_num(5 - np.floor(size)).clip(0, 20).astype(np.intp)]
    return np.round(values * scale) / scale

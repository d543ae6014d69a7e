"""Meta-learners: each turns the effect of one arm into a target that a regressor can fit."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from upliftdb.learners import links
from upliftdb.learners.boosting import Trees
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.products import Products
from upliftdb.learners.regressor import Fitter, Recipe, Regressor
from upliftdb.learners.serialisation import storable

_SMALL_TREES = Trees(leaves=5, rate=0.05, leaf_share=0.02)
EFFECT = Recipe(linear=True, trees=_SMALL_TREES, bends=True)

_LINEAR = Recipe(linear=True, trees=None, eager=True)


@dataclass(frozen=True)
class Comparison:
    """One arm against the control, on some rows: what the shared models expect of them."""

    propensity: np.ndarray
    mu_control: np.ndarray
    mu_treated: np.ndarray

    @classmethod
    def of(cls, arm: int, probability: np.ndarray, mu: np.ndarray) -> Comparison:
        propensity = probability[:, arm] / (probability[:, arm] + probability[:, 0])
        return cls(propensity.clip(1e-3, 1 - 1e-3), mu[:, 0], mu[:, arm])

    def take(self, rows: np.ndarray | slice) -> Comparison:
        return Comparison(self.propensity[rows], self.mu_control[rows], self.mu_treated[rows])

    @property
    def pooled_mean(self) -> np.ndarray:
        return self.mu_control + self.propensity * (self.mu_treated - self.mu_control)

    def sensitivity(self, link: links.Link) -> np.ndarray:
        """The uplift that one unit of effect on the log or log-odds scale amounts to."""
        return np.maximum(links.slope(link, (self.mu_control + self.mu_treated) / 2), 0)


@storable("Direct")
@dataclass(frozen=True)
class Direct:
    """uplift = slope * prediction + offset"""

    model: Regressor | Products
    slope: float = 1.0
    offset: float = 0.0

    def predict(self, inputs: Inputs, fold: int, comparison: Comparison) -> np.ndarray:
        return self.slope * self.model.predict(inputs, fold) + self.offset


@storable("Relative")
@dataclass(frozen=True)
class Relative:
    """An effect on the log-odds or log scale, which is larger where the outcome is likelier."""

    model: Regressor | Products
    link: links.Link

    def predict(self, inputs: Inputs, fold: int, comparison: Comparison) -> np.ndarray:
        return self.model.predict(inputs, fold) * comparison.sensitivity(self.link)


@storable("Crossed")
@dataclass(frozen=True)
class Crossed:
    on_controls: Regressor
    on_treated: Regressor

    def predict(self, inputs: Inputs, fold: int, comparison: Comparison) -> np.ndarray:
        e = comparison.propensity
        controls, treated = (m.predict(inputs, fold) for m in (self.on_controls, self.on_treated))
        return e * controls + (1 - e) * treated


Effect = Direct | Relative | Crossed


@dataclass(frozen=True)
class Pair:
    """The training rows of one arm and the control."""

    fitter: Fitter
    y: np.ndarray
    treated: np.ndarray
    comparison: Comparison

    @property
    def treatment_residual(self) -> np.ndarray:
        return self.treated - self.comparison.propensity

    @property
    def inverse_probability(self) -> np.ndarray:
        """Capped, so that one row with no counterparts cannot dominate a fit."""
        e = self.comparison.propensity
        share = np.where(self.treated, self.treated.mean(), 1 - self.treated.mean())
        return 1 / np.maximum(np.where(self.treated, e, 1 - e), share / 20)


def r_target(
    pair: Pair, y: np.ndarray, scale: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Residual on residual (Nie and Wager 2021), for uplift = f(x) * scale: f's target and its precision."""
    target = (y - pair.comparison.pooled_mean) / (pair.treatment_residual * scale)
    return target, pair.treatment_residual**2 * scale


def r_learner(pair: Pair, recipe: Recipe = EFFECT) -> Direct:
    return Direct(pair.fitter.fit(recipe, *r_target(pair, pair.y)))


def dr_learner(pair: Pair) -> Direct:
    """Regress the doubly robust score (Kennedy 2023)."""
    mu_control, mu_treated = pair.comparison.mu_control, pair.comparison.mu_treated
    residual = np.where(pair.treated, pair.y - mu_treated, mu_control - pair.y)
    score = mu_treated - mu_control + residual * pair.inverse_probability
    return Direct(pair.fitter.fit(EFFECT, score))


def x_learner(pair: Pair, plain: Inputs, control: Regressor, treated: Regressor) -> Crossed:
    """Regress each row's gap to its imputed other outcome (Künzel et al. 2019).

    Each fold's member imputes with that fold's outcome models. Held-out imputations would have
    seen the fold, and `auto` would mistake that for skill.
    """
    sample, models = pair.fitter.sample, []
    for rows, other_arm, sign in ((~pair.treated, treated, -1), (pair.treated, control, 1)):
        inputs = plain.take(rows)
        gaps = [sign * (pair.y[rows] - other_arm.predict(inputs, k)) for k in range(sample.n_folds)]
        models.append(pair.fitter.on(sample.take(rows)).fit(EFFECT, np.array(gaps)))
    return Crossed(*models)


def class_transform(pair: Pair, link: links.Link) -> Direct:
    """Classify [y = w] (Jaskowski and Jaroszewicz 2012), or regress the transformed outcome."""
    # The target is so noisy that early stopping alone would often leave no ranking at all.
    recipe = Recipe(linear=False, trees=replace(_SMALL_TREES, least_rounds=10))
    if link != "logit":
        # The outcome's level would only add noise.
        y = pair.y - np.average(pair.y, weights=pair.fitter.sample.weight)
        target = np.where(pair.treated, y, -y) * pair.inverse_probability
        return Direct(pair.fitter.fit(recipe, target))
    excess = pair.fitter.sample.weight @ (2 * pair.treated - 1)
    is_even = np.ptp(pair.comparison.propensity) == 0 and abs(excess) <= 1 + 1e-6
    weight = 1.0 if is_even else pair.inverse_probability
    return Direct(pair.fitter.fit(recipe, 1.0 * (pair.y == pair.treated), weight, "logit"), 2, -1)


def further_candidates(pair: Pair, link: links.Link) -> dict[str, Effect]:
    """R-learners that only `auto` uses: simple shapes, on each scale that suits the outcome."""
    found: dict[str, Effect] = {"linear": r_learner(pair, _LINEAR)}
    target, precision = r_target(pair, pair.y)
    sample = pair.fitter.sample
    if pair.y.min() < 0 or pair.y.max() == 0:
        return found | {"products": Direct(Products.fit(sample, target, precision))}
    link = "logit" if link == "logit" else "log"
    # The outcome is noisier where it is likelier.
    sensitivity = pair.comparison.sensitivity(link)
    sensitivity = np.maximum(sensitivity, 0.05 * sensitivity.mean() + 1e-300)
    precision = precision / (sensitivity + sensitivity.mean())
    found["products"] = Direct(Products.fit(sample, target, precision))

    relative = r_target(pair, pair.y, sensitivity)
    found["proportional"] = Relative(pair.fitter.fit(Recipe(False, None), *relative), link)
    outcomes = {"relative": relative}
    if link == "log" and np.mean(pair.y == 0) > 0.5:
        # Whether someone buys is less noisy than how much, and often carries the whole effect.
        basket = np.average(pair.y, weights=sample.weight * (pair.y > 0))
        outcomes["incidence"] = r_target(pair, (pair.y > 0) * basket, sensitivity)
    for name, targets in outcomes.items():
        found[f"{name}_linear"] = Relative(pair.fitter.fit(_LINEAR, *targets), link)
        found[f"{name}_products"] = Relative(Products.fit(sample, *targets), link)
    return found

"""The one supervised model that every learner is made of: trees boosted from a lasso fit.

Trees alone need many rows to draw a slope, and the error that they leave biases effects on
observational data.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from upliftdb.learners import lasso, links
from upliftdb.learners.boosting import Boosted, Trees, boost
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.parallel import in_threads
from upliftdb.learners.sample import NEW, Sample
from upliftdb.learners.serialisation import storable


@dataclass(frozen=True)
class Recipe:
    linear: bool
    trees: Trees | None
    # Let the trees split on the linear score, and so bend it.
    bends: bool = False
    eager: bool = False


@storable("Regressor")
@dataclass(frozen=True)
class Regressor:
    """A member for each fold. New rows get their mean, or a last member fitted on all rows."""

    link: links.Link
    coefficients: np.ndarray
    # LightGBM models, as text.
    trees: list[str]
    bends: bool = False
    has_full_member: bool = False
    scale: float = 1.0
    offset: float = 0.0
    # On the log scale, a slope that few rows support could otherwise predict any amount.
    highest: float | None = None
    boosted: list[Boosted] = field(default_factory=list)

    @functools.cached_property
    def _lightgbm(self) -> list[Any]:
        from upliftdb.learners.lightgbm_models import Model

        return [*map(Model, self.trees)]

    def predict(self, inputs: Inputs, fold: int) -> np.ndarray:
        if fold != NEW or self.has_full_member:
            return self._member(inputs, fold)
        members = range(len(self.coefficients))
        return np.mean([self._member(inputs, member) for member in members], axis=0)

    def _member(self, inputs: Inputs, member: int) -> np.ndarray:
        raw = inputs.linear_score(self.coefficients[member])
        inputs = inputs.extended(raw) if self.bends else inputs
        if self.boosted:
            raw = raw + self.boosted[member].predict(inputs)
        elif self.trees:
            raw = raw + self._lightgbm[member].predict(inputs.x)
        mean = links.to_mean(self.link, raw)
        return np.minimum(mean, self.highest or np.inf) * self.scale + self.offset


@dataclass(frozen=True)
class Fitter:
    """Fits regressors to targets on one sample."""

    sample: Sample
    seed: int
    # The user's LightGBM settings, which replace every recipe that has trees.
    given: dict[str, Any] | None = None

    def on(self, sample: Sample) -> Fitter:
        return Fitter(sample, self.seed, self.given)

    def fit(
        self,
        recipe: Recipe,
        target: np.ndarray,
        precision: np.ndarray | float = 1.0,
        link: links.Link = "identity",
    ) -> Regressor:
        """`target` may have a row for each fold's member."""
        inputs, fold, targets = self.sample.inputs, self.sample.fold, np.atleast_2d(target)
        weight = self.sample.weight * precision
        weight = weight / weight.mean()
        varies = np.ptp(fold) > 0 and np.ptp(targets[0]) > 0
        if not varies:
            level = np.zeros((self.sample.n_folds, inputs.n_terms + 1))
            level[:, 0] = np.average(targets[0], weights=weight)
            return Regressor("identity", level, [])
        # Targets are kept to seven digits, which a high level would use up.
        mean = float(targets[0].mean())
        if link == "identity" and abs(mean) > 20 * targets[0].std():
            return replace(self.fit(recipe, targets - mean, precision), offset=mean)
        if self.given is not None and recipe.trees:
            return self._fit_as_given(targets, weight, "logit" if link == "logit" else "identity")

        # On a standard scale, the fit does not depend on the outcome's unit.
        scale = 1.0
        if link != "logit":
            scale = float(targets[0].std() if link == "identity" else _typical(targets[0]))
            targets = np.asarray(targets / scale, np.float32)
        n_folds = self.sample.n_folds
        if recipe.linear:
            start = lasso.fit_lasso(link, inputs, targets, weight, fold, n_folds, recipe.eager)
        else:
            start = lasso.fit_intercepts(link, targets, weight, fold, n_folds, inputs.n_terms)
        highest = float(targets[0].max()) if link == "log" else None
        # Trees learn nothing from amounts that are all 0, as a fold's are where a small arm has few buyers.
        if not recipe.trees or (link == "log" and len(np.unique(fold[targets[0] > 0])) < 2):
            return Regressor(link, start, [], scale=scale, highest=highest)

        bends = recipe.bends and bool(start[:, 1:].any())
        starts = [inputs.linear_score(row).astype(np.float32) for row in start]
        seen = inputs.extended(np.choose(fold, starts)) if bends else inputs
        targets = np.broadcast_to(targets, (n_folds, len(fold)))
        boosted = boost(seen, link, targets, starts, weight, fold, recipe.trees, self.seed)
        bends = bends and bool(boosted)
        return Regressor(link, start, [], bends, scale=scale, highest=highest, boosted=boosted)

    def _fit_as_given(self, targets: np.ndarray, weight: np.ndarray, link: links.Link) -> Regressor:
        from upliftdb.learners.lightgbm_models import fit_as_given

        inputs, fold = self.sample.inputs, self.sample.fold
        by_member = [
            *np.broadcast_to(targets, (self.sample.n_folds, len(fold))),
            targets.mean(axis=0),
        ]

        def member(k: int) -> str:
            rows = fold != k
            data = inputs.take(rows).x, inputs.is_category, link, by_member[k][rows], weight[rows]
            return fit_as_given(*data, self.given or {}, self.seed)

        trees = in_threads(member, range(len(by_member)))
        start = np.zeros((len(trees), inputs.n_terms + 1))
        return Regressor(link, start, trees, has_full_member=True)


def _typical(amounts: np.ndarray) -> float:
    """The unit in which an amount's variance is about its mean, as a Poisson count's is."""
    return float(amounts.var() / amounts.mean())

"""The one supervised model that every learner is made of: trees boosted from a lasso fit.

Trees alone need many rows to draw a slope, and the error that they leave biases effects on
observational data.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import lightgbm
import numpy as np

from upliftdb.learners import boosting, lasso, links
from upliftdb.learners.boosting import Binned, Trees
from upliftdb.learners.parallel import in_threads
from upliftdb.learners.sample import NEW, Inputs, Sample
from upliftdb.learners.serialisation import storable
from upliftdb.learners.walking import Nodes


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
    trees: list[str]
    bends: bool = False
    has_full_member: bool = False
    scale: float = 1.0
    offset: float = 0.0
    # On the log scale, a slope that few rows support could otherwise predict any amount.
    highest: float | None = None

    @functools.cached_property
    def _predictors(self) -> list[Callable[[np.ndarray], Any]]:
        if not self.has_full_member:
            return [Nodes.read(text).predict for text in self.trees]
        # The user's own settings may make trees of any size and kind.
        options: dict[str, Any] = {"raw_score": True, "num_threads": boosting.THREADS}
        boosters = [lightgbm.Booster(model_str=text) for text in self.trees]
        return [functools.partial(booster.predict, **options) for booster in boosters]

    def predict(self, inputs: Inputs, fold: int) -> np.ndarray:
        if fold != NEW or self.has_full_member:
            return self._member(inputs, fold)
        members = range(len(self.coefficients))
        return np.mean([self._member(inputs, member) for member in members], axis=0)

    def _member(self, inputs: Inputs, member: int) -> np.ndarray:
        raw = lasso.linear_score(inputs.terms, self.coefficients[member])
        if self.trees:
            x = np.column_stack([inputs.x, raw]) if self.bends else inputs.x
            raw = raw + self._predictors[member](x)
        mean = links.to_mean(self.link, raw)
        return np.minimum(mean, self.highest or np.inf) * self.scale + self.offset


@dataclass(frozen=True)
class Fitter:
    """Fits regressors to targets on one sample, which it bins once."""

    sample: Sample
    seed: int
    # The user's LightGBM settings, which replace every recipe that has trees.
    given: dict[str, Any] | None = None

    @functools.cached_property
    def _binned(self) -> Binned:
        sample = self.sample
        return Binned.of(sample.inputs.x, sample.inputs.is_category, sample.fold, sample.n_folds)

    def on(self, sample: Sample) -> Fitter:
        return Fitter(sample, self.seed, self.given)

    def fit(
        self,
        recipe: Recipe,
        target: np.ndarray | list[np.ndarray],
        precision: np.ndarray | float = 1.0,
        link: links.Link = "identity",
    ) -> Regressor:
        """`target` may be a list that has a different target for each fold's member."""
        inputs, fold = self.sample.inputs, self.sample.fold
        targets = target if isinstance(target, list) else [target] * self.sample.n_folds
        weight = self.sample.weight * precision
        weight = weight / weight.mean()
        varies = len(np.unique(fold)) > 1 and np.ptp(targets[0]) > 0
        if not varies:
            level = np.zeros((self.sample.n_folds, inputs.terms.shape[1] + 1))
            level[:, 0] = np.average(targets[0], weights=weight)
            return Regressor("identity", level, [])
        # LightGBM's labels have seven digits, which a high level would use up.
        mean = float(targets[0].mean())
        if link == "identity" and abs(mean) > 20 * targets[0].std():
            return replace(self.fit(recipe, [t - mean for t in targets], precision), offset=mean)
        if self.given is not None and recipe.trees:
            return self._fit_as_given(targets, weight, "logit" if link == "logit" else "identity")

        # On a standard scale, the fit does not depend on the outcome's unit.
        scale = 1.0
        if link != "logit":
            scale = float(targets[0].std() if link == "identity" else _typical(targets[0]))
            targets = [np.asarray(each / scale, np.float32) for each in targets]
        if recipe.linear:
            start = lasso.fit_lasso(link, inputs.terms, targets, weight, fold, recipe.eager)
        else:
            start = lasso.fit_intercepts(link, targets, weight, fold, inputs.terms.shape[1])
        highest = float(targets[0].max()) if link == "log" else None
        # LightGBM refuses amounts that are all 0, as a fold's are where a small arm has few buyers.
        if not recipe.trees or (link == "log" and len(np.unique(fold[targets[0] > 0])) < 2):
            return Regressor(link, start, [], scale=scale, highest=highest)

        starts = [lasso.linear_score(inputs.terms, row) for row in start]
        bends = recipe.bends and bool(start[:, 1:].any())
        if bends:
            x = np.column_stack([inputs.x, np.choose(fold, starts)])
            data = Binned.of(x, np.append(inputs.is_category, False), fold, len(start))
            del x
        else:
            data = self._binned
        trees = boosting.boost(data, link, targets, starts, weight, fold, recipe.trees, self.seed)
        return Regressor(link, start, trees, bends, scale=scale, highest=highest)

    def _fit_as_given(
        self, targets: list[np.ndarray], weight: np.ndarray, link: links.Link
    ) -> Regressor:
        inputs, fold = self.sample.inputs, self.sample.fold
        targets = [*targets, np.mean(targets, axis=0)]

        def member(k: int) -> str:
            rows = fold != k
            data = inputs.x[rows], inputs.is_category, link, targets[k][rows], weight[rows]
            return boosting.boost_as_given(*data, self.given or {}, self.seed)

        trees = in_threads(member, range(len(targets)))
        start = np.zeros((len(trees), inputs.terms.shape[1] + 1))
        return Regressor(link, start, trees, has_full_member=True)


def _typical(amounts: np.ndarray) -> float:
    """The unit in which an amount's variance is about its mean, as a Poisson count's is."""
    return float(amounts.var() / amounts.mean())

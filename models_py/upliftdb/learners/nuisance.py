"""The propensity and outcome models that every learner and estimator shares."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from upliftdb.learners.boosting import Trees
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.links import Link, link_for
from upliftdb.learners.parallel import side_by_side
from upliftdb.learners.regressor import Fitter, Recipe, Regressor
from upliftdb.learners.sample import Sample, by_fold
from upliftdb.learners.serialisation import storable

OUTCOME = Recipe(linear=True, trees=Trees(leaves=10, rate=0.08, leaf_share=0.004), bends=True)
PROPENSITY = Recipe(linear=True, trees=Trees(leaves=6, rate=0.08, leaf_share=0.01), bends=True)
QUICK = Recipe(True, Trees(leaves=8, rate=0.2, leaf_share=0.01, most_rounds=40), bends=True)


@storable("Propensity")
@dataclass(frozen=True)
class Propensity:
    """Each arm's probability, control first: from its odds against the control, else its share."""

    shares: np.ndarray
    against_control: list[Regressor]

    @classmethod
    def constant(cls, sample: Sample) -> Propensity:
        sizes = np.bincount(sample.arm, sample.weight, sample.n_arms)
        if sample.open_arms is not None:
            # An arm is compared with only those controls that could have got it.
            controls = sample.weight * (sample.arm == 0)
            sizes *= sizes[0] / np.maximum(
                [controls @ sample.could_get(a) for a in range(len(sizes))], 1e-9
            )
        return cls(sizes / (sizes.sum() or 1), [])

    @classmethod
    def fit(cls, sample: Sample, seed: int, recipe: Recipe = PROPENSITY) -> Propensity:
        models = []
        for arm in range(1, sample.n_arms):
            pair = sample.take(np.isin(sample.arm, [0, arm]))
            models.append(Fitter(pair, seed).fit(recipe, 1.0 * (pair.arm == arm), link="logit"))
        return cls(cls.constant(sample).shares, models)

    def predict(self, inputs: Inputs, fold: int) -> np.ndarray:
        if not self.against_control:
            return np.broadcast_to(self.shares, (len(inputs), len(self.shares)))
        pairs = np.column_stack([model.predict(inputs, fold) for model in self.against_control])
        pairs = pairs.clip(1e-6, 1 - 1e-6)
        odds = np.column_stack([np.ones(len(pairs)), pairs / (1 - pairs)])
        return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Means:
    """Expected outcomes by row and arm: from one model, from one model an arm, and their blend."""

    single: np.ndarray
    separate: np.ndarray
    mu: np.ndarray

    def take(self, rows: np.ndarray) -> Means:
        if rows.dtype == bool and rows.all():
            return self
        return Means(self.single[rows], self.separate[rows], self.mu[rows])


@storable("OutcomeModels")
@dataclass(frozen=True)
class OutcomeModels:
    link: Link
    single: Regressor
    separate: list[Regressor]
    separate_share: np.ndarray

    @classmethod
    def fit(cls, fitter: Fitter, y: np.ndarray) -> tuple[OutcomeModels, Means]:
        """The models, and their held-out predictions."""
        sample, link = fitter.sample, link_for(y)

        def fit_on(arm: int | None) -> Regressor:
            if arm is None:
                indicators = np.eye(sample.n_arms)[sample.arm, 1:]
                return fitter.on(sample.extended(indicators)).fit(OUTCOME, y, link=link)
            rows = sample.arm == arm
            return fitter.on(sample.take(rows)).fit(OUTCOME, y[rows], link=link)

        single, *separate = side_by_side(fit_on, [None, *range(sample.n_arms)])
        models = cls(link, single, separate, np.zeros(sample.n_arms))
        both = by_fold(sample, models._both)
        for arm in range(sample.n_arms):
            one, own = both[sample.arm == arm, :, arm].T
            # Least squares for the blend of the two, kept between them.
            gap = (own - one) * sample.weight[sample.arm == arm]
            spread, fit = (own - one) @ gap, (y[sample.arm == arm] - one) @ gap
            models.separate_share[arm] = np.clip(fit / spread, 0, 1) if spread > 0 else 0
        return models, models._means(both)

    def predict(self, inputs: Inputs, fold: int) -> Means:
        return self._means(self._both(inputs, fold))

    def _both(self, inputs: Inputs, fold: int) -> np.ndarray:
        both = np.empty((len(inputs), 2, len(self.separate)))
        for arm, indicator in enumerate(np.eye(len(self.separate))[:, 1:]):
            as_arm = inputs.extended(np.tile(indicator, (len(inputs), 1)))
            both[:, 0, arm] = self.single.predict(as_arm, fold)
            both[:, 1, arm] = self.separate[arm].predict(inputs, fold)
        return both

    def _means(self, both: np.ndarray) -> Means:
        single, separate = both[:, 0], both[:, 1]
        return Means(single, separate, single + self.separate_share * (separate - single))

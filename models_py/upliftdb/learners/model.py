"""Every learner for one outcome, fitted on one set of shared models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from upliftdb.learners import meta, whales
from upliftdb.learners.forest.ensemble import Shape
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.meta import Comparison, Effect, Pair
from upliftdb.learners.nuisance import Means, OutcomeModels
from upliftdb.learners.regressor import Fitter
from upliftdb.learners.sample import NEW, Sample, fold_parts
from upliftdb.learners.serialisation import storable
from upliftdb.learners.stack import Residuals, Stack, fit_stack, shrunk_across_arms
from upliftdb.learners.thinning import at_most
from upliftdb.learners.trees import CalibratedForest, SingleTree, TreeData, readable_shape

_IN_STACK = ("s", "t", "x", "r", "forest")
_ALONE = ("dr", "class_transform")
LEARNERS = ("auto", *_IN_STACK, *_ALONE, "tree", "response")
_ROWS_FOR_A_MEAN = 50_000


@dataclass(frozen=True)
class Settings:
    learners: Sequence[str]
    lightgbm: dict[str, Any] | None = None
    forest: Shape = field(default_factory=Shape)
    seed: int = 42


@dataclass(frozen=True)
class Prediction:
    """Arrays by row and arm: `mu` has the control first, and `scores` the treated arms only."""

    mu: np.ndarray
    scores: dict[str, np.ndarray]
    leaf: np.ndarray | None


@storable("UpliftModel")
@dataclass
class UpliftModel:
    outcome: OutcomeModels
    # The mean and SD of the expected untreated outcome, which effect models get as a feature.
    baseline: list[float]
    # By treated arm.
    effects: list[dict[str, Effect]] = field(default_factory=list)
    stacks: list[Stack] = field(default_factory=list)
    forest: CalibratedForest | None = None
    tree: SingleTree | None = None

    @classmethod
    def fit(
        cls, sample: Sample, y: np.ndarray, probability: np.ndarray, settings: Settings
    ) -> UpliftModel:
        """`probability` has each row's held-out chance of each arm."""
        fitter = Fitter(sample, settings.seed, settings.lightgbm)
        y = y if settings.lightgbm is not None else whales.capped(fitter, y)
        outcome, means = OutcomeModels.fit(fitter, y)
        model = cls(outcome, [means.mu[:, 0].mean(), means.mu[:, 0].std() or 1.0])
        wanted = {*settings.learners, *(_IN_STACK if "auto" in settings.learners else ())}
        model._fit_trees(sample, y, probability, means, wanted, settings)
        for arm in range(1, sample.n_arms):
            rows = np.isin(sample.arm, [0, arm]) & sample.could_get(arm)
            plain = sample.take(rows)
            own = means.take(rows)
            pair = Pair(
                fitter.on(plain.extended(model._baseline(own))),
                y[rows],
                plain.arm == arm,
                Comparison.of(arm, probability[rows], own.mu),
            )
            model.effects.append(model._fit_effects(arm, pair, fitter.on(plain), wanted))
            if "auto" in wanted:
                model.stacks.append(model._fit_stack(arm, pair, plain, probability[rows], own))
                kept = {*settings.learners, *model.stacks[-1].weights}
                model.effects[-1] = {n: e for n, e in model.effects[-1].items() if n in kept}
        if len(model.stacks) > 2:
            model.stacks = shrunk_across_arms(
                model.stacks, *_arm_effects(sample, y, probability, means)
            )
        return model

    def predict(
        self,
        inputs: Inputs,
        fold: int,
        key: np.ndarray,
        probability: np.ndarray,
        learners: Sequence[str],
    ) -> Prediction:
        means = self.outcome.predict(inputs, fold)
        scorer = _Scorer(self, inputs, fold, key, probability, means)
        arms = range(1, means.mu.shape[1])
        scores = {n: np.column_stack([scorer.score(n, arm) for arm in arms]) for n in learners}
        if self.outcome.link == "logit":
            scores = {name: each.clip(-1, 1) for name, each in scores.items()}
        leaf = None
        if self.tree and "tree" in learners:
            tree = self.tree.members[-1]
            leaf = tree.first_tree_leaves(tree.bins.apply(inputs.x))
        return Prediction(means.mu, scores, leaf)

    def _baseline(self, means: Means) -> np.ndarray:
        return ((means.mu[:, 0] - self.baseline[0]) / self.baseline[1]).clip(-6, 6)

    def _fit_trees(
        self,
        sample: Sample,
        y: np.ndarray,
        probability: np.ndarray,
        means: Means,
        wanted: set[str],
        settings: Settings,
    ) -> None:
        def tree_data(inputs: Inputs) -> TreeData:
            # Weighted toward the rarer arm's mean, this leaves the least variance in a leaf.
            expected = np.average(means.mu, axis=1, weights=1 / probability)
            rows = sample.arm, sample.key, y, expected, probability, sample.weight
            return TreeData(*inputs.binned(), *rows)

        if "forest" in wanted:
            data = tree_data(sample.inputs.extended(self._baseline(means)))
            self.forest = CalibratedForest.fit(data, settings.forest, settings.seed)
        if "tree" in wanted:
            data = tree_data(sample.inputs)
            n_folds = sample.n_folds if settings.learners[0] == "tree" else 0
            shape = readable_shape(len(y), settings.forest.criterion)
            self.tree = SingleTree.fit(data, shape, n_folds)

    def _fit_effects(
        self, arm: int, pair: Pair, plain: Fitter, wanted: set[str]
    ) -> dict[str, Effect]:
        effects: dict[str, Effect] = {}
        link, separate = self.outcome.link, self.outcome.separate
        if "r" in wanted:
            effects["r"] = meta.r_learner(pair)
        if "dr" in wanted:
            effects["dr"] = meta.dr_learner(pair)
        if "x" in wanted:
            effects["x"] = meta.x_learner(pair, plain.sample.inputs, separate[0], separate[arm])
        if "class_transform" in wanted:
            on_features = Pair(plain, pair.y, pair.treated, pair.comparison)
            effects["class_transform"] = meta.class_transform(on_features, link)
        if "auto" in wanted:
            effects |= meta.further_candidates(pair, link)
        return effects

    def _fit_stack(
        self, arm: int, pair: Pair, sample: Sample, probability: np.ndarray, means: Means
    ) -> Stack:
        names = [*dict.fromkeys([*_IN_STACK, *self.effects[arm - 1]])]
        candidates = {name: np.empty(len(pair.y)) for name in names if name not in _ALONE}
        for rows, fold in fold_parts(sample.key, sample.n_folds, sample.inputs.width):
            own, inputs = means.take(rows), sample.inputs.take(rows)
            scorer = _Scorer(self, inputs, fold, sample.key[rows], probability[rows], own)
            for name, values in candidates.items():
                values[rows] = scorer.score(name, arm)
        outcome = pair.y - pair.comparison.pooled_mean
        rest = sample.weight, sample.key, sample.n_folds
        precision = sample.weight * pair.treatment_residual**2
        # Products have a member for new rows, whose mean need not be that of the others.
        some = at_most(_ROWS_FOR_A_MEAN, len(precision))
        as_new = pair.fitter.sample.inputs.take(some), NEW, pair.comparison.take(some)
        gaps = {
            name: np.average(
                candidates[name][some] - effect.predict(*as_new), weights=precision[some]
            )
            for name, effect in self.effects[arm - 1].items()
            if name.endswith("products")
        }
        stack = fit_stack(candidates, Residuals(outcome, pair.treatment_residual, *rest))
        return replace(
            stack, new_shift=sum(stack.weights.get(n, 0) * gap for n, gap in gaps.items())
        )


def _arm_effects(
    sample: Sample, y: np.ndarray, probability: np.ndarray, means: Means
) -> tuple[np.ndarray, np.ndarray]:
    """Each treated arm's doubly robust mean, and its variance."""
    rows, arm = np.arange(len(y)), sample.arm
    weight = sample.weight / np.maximum(probability[rows, arm], 1e-3)
    residual = weight * (y - means.mu[rows, arm]) / np.bincount(arm, weight)[arm]
    mean = np.average(means.mu, axis=0, weights=sample.weight) + np.bincount(arm, residual)
    return mean[1:], np.bincount(arm, residual**2)[1:]


class _Scorer:
    """Scores one batch, computing nothing twice."""

    def __init__(
        self,
        model: UpliftModel,
        inputs: Inputs,
        fold: int,
        key: np.ndarray,
        probability: np.ndarray,
        means: Means,
    ) -> None:
        self.model, self.plain, self.fold, self.key = model, inputs, fold, key
        self.probability, self.means = probability, means
        self.inputs = inputs.extended(model._baseline(means))
        self.done: dict[tuple[str, int], np.ndarray] = {}

    def score(self, name: str, arm: int) -> np.ndarray:
        if (name, arm) not in self.done:
            self.done[name, arm] = self._score(name, arm)
        return self.done[name, arm]

    def _score(self, name: str, arm: int) -> np.ndarray:
        model, means = self.model, self.means
        if name in ("s", "t"):
            mu = means.single if name == "s" else means.separate
            return mu[:, arm] - mu[:, 0]
        if name == "response":
            return means.mu[:, arm]
        if name == "auto":
            stack = model.stacks[arm - 1]
            parts = {part: self.score(part, arm) for part in stack.weights}
            return stack.predict(parts, self.fold, len(self.key))
        if name == "forest" and model.forest:
            every_arm = model.forest.predict(
                model.forest.forest.bins.apply(self.inputs.x), self.key
            )
        elif name == "tree" and model.tree:
            every_arm = model.tree.predict(
                model.tree.members[-1].bins.apply(self.plain.x), self.fold
            )
        else:
            inputs = self.plain if name == "class_transform" else self.inputs
            comparison = Comparison.of(arm, self.probability, means.mu)
            return model.effects[arm - 1][name].predict(inputs, self.fold, comparison)
        self.done |= {(name, other): scores for other, scores in enumerate(every_arm.T, start=1)}
        return self.done[name, arm]

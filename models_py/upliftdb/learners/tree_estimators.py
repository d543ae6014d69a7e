"""The uplift forest and the single tree, for use without a study."""

from __future__ import annotations

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from upliftdb.learners.base import Learner, Training
from upliftdb.learners.design import Design
from upliftdb.learners.forest.binning import Bins
from upliftdb.learners.forest.ensemble import Shape
from upliftdb.learners.forest.splitting import CRITERIA
from upliftdb.learners.links import link_for
from upliftdb.learners.nuisance import QUICK
from upliftdb.learners.regressor import Fitter
from upliftdb.learners.sample import NEW, batches
from upliftdb.learners.thinning import at_most
from upliftdb.learners.trees import CalibratedForest, SingleTree, TreeData, readable_shape

# With no study to share its models, the trees are centred by quick ones, fitted on a sample.
_QUICK_ROWS = 30_000


class _TreeLearner(Learner):
    n_jobs: int | None
    criterion: str

    def _tree_data(self, training: Training, seed: int) -> TreeData:
        if self.criterion not in CRITERIA:
            raise ValueError(f"criterion must be one of {CRITERIA}, not {self.criterion!r}.")
        x, arm, is_category = training.x, training.arm, self.columns_.is_category
        is_sampled = np.zeros(len(x), bool)
        is_sampled[at_most(_QUICK_ROWS, len(x))] = True
        # A small arm keeps its rows, and weights restore the shares.
        counts = np.bincount(arm)
        is_sampled |= (counts < 1000)[arm]
        chosen = np.flatnonzero(is_sampled)
        design = Design.fit(x[chosen], is_category)
        sample = training.sample(design, 2 if len(x) > 10_000 else 6, chosen)
        thinning = counts / np.bincount(sample.arm)
        y = training.y[chosen]
        pooled = Fitter(sample, seed).fit(QUICK, y, thinning[sample.arm], link_for(y))
        propensity = training.propensity(sample, seed, QUICK)

        expected = np.empty(len(x))
        sizes = np.bincount(arm, training.weight)
        probability = np.broadcast_to(sizes / sizes.sum(), (len(x), len(counts)))
        if propensity.against_control:
            probability = np.empty(probability.shape, np.float32)
        for rows, inputs, fold in batches(design, x, training.key, sample.n_folds):
            expected[rows] = pooled.predict(inputs, fold)
            if propensity.against_control:
                odds = propensity.predict(inputs, fold) * thinning
                probability[rows] = odds / odds.sum(axis=1, keepdims=True)
        bins = Bins.fit(x, is_category)
        rest = arm, training.key, training.y, expected, probability, training.weight
        return TreeData(bins, bins.apply(x, self.n_jobs), *rest)


class UpliftForest(_TreeLearner):
    """Honest uplift trees on subsamples. The result does not depend on `n_jobs`.

    `criterion` is "causal", "euclidean", or for a yes/no outcome "kl" or "chi_squared".
    `min_samples_leaf` counts the rows that choose splits; by default it grows with the data, from
    5 to 100. `max_features` is a count, a share, "sqrt", or None for all. With `oob_score`,
    `oob_prediction_` has each training row's uplift by the trees that never saw it.
    """

    def __init__(
        self,
        n_estimators: int = Shape.n_estimators,
        max_depth: int | None = Shape.max_depth,
        min_samples_leaf: int | None = None,
        max_features: int | float | str | None = Shape.max_features,
        criterion: str = Shape.criterion,
        n_jobs: int | None = None,
        random_state: int | None = 42,
        randomized: bool = False,
        oob_score: bool = False,
        control: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.criterion = criterion
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.randomized = randomized
        self.oob_score = oob_score
        self.control = control

    def _fit(self, training: Training, seed: int) -> None:
        sizes = self.n_estimators, self.max_depth, self.min_samples_leaf
        _refuse_bad_sizes(self.n_estimators or 0, *sizes[1:])
        share = self.max_features
        if share not in (None, "sqrt", "log2") and not (isinstance(share, Real) and share > 0):
            raise ValueError(f"max_features is a count, a share, 'sqrt' or None, not {share!r}.")
        data = self._tree_data(training, seed)
        shape = Shape(*sizes, self.max_features, self.criterion)
        self.model_ = CalibratedForest.fit(data, shape, seed, self.n_jobs)
        if self.oob_score:
            scores = self.model_.predict(data.binned, data.key, self.n_jobs)
            self.oob_prediction_ = self._shaped(scores)

    def _predict(self, x: np.ndarray) -> np.ndarray:
        binned = self.model_.forest.bins.apply(x, self.n_jobs)
        return self.model_.predict(binned, np.full(len(x), NEW), self.n_jobs)


class UpliftTree(_TreeLearner):
    """One small tree on all rows. By default a leaf holds at least 4% of them."""

    def __init__(
        self,
        max_depth: int = 3,
        min_samples_leaf: int | None = None,
        criterion: str = Shape.criterion,
        n_jobs: int | None = None,
        random_state: int | None = 42,
        randomized: bool = False,
        control: Any = 0,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.criterion = criterion
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.randomized = randomized
        self.control = control

    def _fit(self, training: Training, seed: int) -> None:
        _refuse_bad_sizes(self.max_depth, self.min_samples_leaf)
        shape = readable_shape(len(training.x), self.criterion)
        least = self.min_samples_leaf or shape.min_samples_leaf
        shape = replace(shape, max_depth=self.max_depth, min_samples_leaf=least)
        self.model_ = SingleTree.fit(self._tree_data(training, seed), shape, n_folds=0)

    def _predict(self, x: np.ndarray) -> np.ndarray:
        return self.model_.predict(self.model_.members[-1].bins.apply(x, self.n_jobs), NEW)


def _refuse_bad_sizes(*sizes: Any) -> None:
    if any(
        size is not None and not (isinstance(size, Integral) and int(size) >= 1) for size in sizes
    ):
        raise ValueError(
            "n_estimators, max_depth and min_samples_leaf must be whole and at least 1."
        )

"""What the scikit-learn style learners share: checking input, folds, and the propensity."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from upliftdb.errors import StudyError
from upliftdb.learners import arguments
from upliftdb.learners.columns import Columns, as_table
from upliftdb.learners.design import Design
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.links import link_for
from upliftdb.learners.nuisance import PROPENSITY, QUICK, Propensity
from upliftdb.learners.parallel import sparing_blas
from upliftdb.learners.regressor import Fitter, Recipe
from upliftdb.learners.sample import Sample, by_fold, fitting_weights


@dataclass(frozen=True)
class Training:
    x: np.ndarray
    y: np.ndarray
    arm: np.ndarray
    key: np.ndarray
    # Sampling weights, over any logged probabilities.
    weight: np.ndarray
    n_arms: int
    is_randomized: bool

    def without_weightless_rows(self) -> Training:
        if (kept := self.weight > 0).all():
            return self
        arrays = {name: getattr(self, name)[kept] for name in ("x", "y", "arm", "key", "weight")}
        return replace(self, **arrays)

    def sample(self, design: Design, n_folds: int, rows: slice | np.ndarray) -> Sample:
        inputs = Inputs.of(self.x[rows], design)
        return Sample(
            inputs, self.arm[rows], self.key[rows], self.weight[rows], self.n_arms, n_folds
        )

    def propensity(self, sample: Sample, seed: int, recipe: Recipe = PROPENSITY) -> Propensity:
        """A model of the assignment, unless it predicts no better than the arms' shares."""
        constant = Propensity.constant(sample)
        if self.is_randomized:
            return constant
        fitted = Propensity.fit(sample, seed, recipe)
        given = by_fold(sample, fitted.predict)[np.arange(len(sample.arm)), sample.arm]
        return (
            fitted if sample.weight @ np.log(given / constant.shares[sample.arm]) > 2 else constant
        )

    def r_gain(self, uplift: np.ndarray, is_category: np.ndarray) -> float:
        """The R loss (Nie and Wager 2021) of the best constant effect, less that of `uplift`."""
        sample = self.sample(Design.fit(self.x, is_category), 4, slice(None))
        pooled = Fitter(sample, 0).fit(QUICK, self.y, link=link_for(self.y))
        outcome = self.y - by_fold(sample, pooled.predict)
        treatment = self.arm - by_fold(sample, self.propensity(sample, 0, QUICK).predict)[:, 1]
        constant = np.average(outcome / treatment, weights=self.weight * treatment**2)
        gain = (outcome - constant * treatment) ** 2 - (outcome - uplift * treatment) ** 2
        return float(np.average(gain, weights=self.weight))


class Learner(BaseEstimator):
    random_state: int | None
    randomized: bool
    control: Any

    # With scikit-learn's metadata routing, a search passes these on without being asked.
    __metadata_request__fit: ClassVar = dict.fromkeys(
        ["treatment", "assignment_probability", "cluster", "sample_weight"], True
    )
    __metadata_request__score: ClassVar = dict.fromkeys(
        ["treatment", "assignment_probability", "sample_weight"], True
    )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def fit(
        self,
        X: Any,
        y: Any,
        treatment: Any = None,
        *,
        assignment_probability: Any = None,
        cluster: Any = None,
        sample_weight: Any = None,
        control: Any = None,
    ) -> Self:
        """`treatment` has each row's arm, or else is y's second column. The control is 0, unless
        `control` names it, here or in the constructor.

        `assignment_probability` is the known probability of the arm that each row got; without it
        the propensity is estimated, unless `randomized`. Rows of a `cluster` are held out together.
        `sample_weight` is the number of units that each row stands for.
        """
        table = as_table(X)
        rows = arguments.Rows.of(
            table, y, treatment, assignment_probability, sample_weight, cluster
        )
        self.columns_ = Columns.fit(table)
        x = self.columns_.matrix(table)
        self.n_features_in_ = x.shape[1]
        if self.columns_.names is not None:
            self.feature_names_in_ = np.array(self.columns_.names, object)
        self.control_ = self.control if control is None else control
        self.arms_ = arguments.treated_arms(rows.labels, self.control_)
        arm = arguments.arm_numbers(rows.labels, self.control_, self.arms_)
        arguments.refuse_small_arms(arm, rows.weight)
        arguments.refuse_treatment_as_feature(x, arm, self.columns_.names)

        rng = np.random.default_rng(self.random_state)
        key = arguments.keys(arm, cluster, rng)
        is_randomized = self.randomized or assignment_probability is not None
        weight = rows.weight
        if sample_weight is not None or assignment_probability is not None:
            weight = fitting_weights(weight, arm, is_randomized)
        self.is_binary_ = link_for(rows.y) == "logit"
        training = Training(x, rows.y, arm, key, weight, len(self.arms_) + 1, is_randomized)
        try:
            with sparing_blas():
                self._fit(training.without_weightless_rows(), int(rng.integers(2**30)))
        except StudyError as error:
            raise ValueError(str(error)) from None
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Uplift by row; with several treated arms, a column for each of `arms_`."""
        return self._shaped(self._predict(self._matrix(X)))

    def score(
        self,
        X: Any,
        y: Any,
        treatment: Any = None,
        *,
        assignment_probability: Any = None,
        sample_weight: Any = None,
    ) -> float:
        """How much better than a constant the uplift fits these rows, by the R loss. Higher is better.

        The outcome and the propensity are modelled on these rows alone, in the same way for every
        learner, so that scores can be compared.
        """
        x, table = self._matrix(X), as_table(X)
        rows = arguments.Rows.of(table, y, treatment, assignment_probability, sample_weight)
        arm = arguments.arm_numbers(rows.labels, self.control_, self.arms_)
        uplift, gains = self.predict(table).reshape(len(x), -1), []
        is_randomized = self.randomized or assignment_probability is not None
        for treated in range(1, len(self.arms_) + 1):
            pair = np.isin(arm, [0, treated])
            given = (arm[pair] > 0).astype(np.uint8)
            if len(set(given)) < 2:
                raise ValueError("To be scored, the rows must hold every arm.")
            key = arguments.keys(given, None, np.random.default_rng(0))
            weight = fitting_weights(rows.weight[pair], given, is_randomized)
            judged = Training(x[pair], rows.y[pair], given, key, weight, 2, is_randomized)
            gains.append(judged.r_gain(uplift[pair, treated - 1], self.columns_.is_category))
        return float(np.mean(gains))

    def _matrix(self, features: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.columns_.matrix(features, type(self).__name__)

    def _shaped(self, uplift: np.ndarray) -> np.ndarray:
        uplift = uplift.clip(-1, 1) if self.is_binary_ else uplift
        return uplift[:, 0] if len(self.arms_) == 1 else uplift

    def _fit(self, training: Training, seed: int) -> None:
        raise NotImplementedError

    def _predict(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

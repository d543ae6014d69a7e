"""The meta-learners and `auto`, for use without a study."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from upliftdb.errors import listing
from upliftdb.learners.base import Learner, Training
from upliftdb.learners.design import Design
from upliftdb.learners.lightgbm_internals import refuse_unknown
from upliftdb.learners.model import LEARNERS, Settings, UpliftModel
from upliftdb.learners.sample import NEW, batches, by_fold, fold_count


class MetaLearner(Learner):
    """`lightgbm` holds settings to use exactly as given; by default boosting stops early."""

    name: ClassVar[str]

    def __init__(
        self,
        lightgbm: dict[str, Any] | None = None,
        randomized: bool = False,
        random_state: int | None = 42,
        control: Any = 0,
    ) -> None:
        self.lightgbm = lightgbm
        self.randomized = randomized
        self.random_state = random_state
        self.control = control

    def _names(self) -> Sequence[str]:
        return [self.name]

    def _fit(self, training: Training, seed: int) -> None:
        names = self._names()
        if isinstance(names, str) or not names or not set(names) <= set(LEARNERS):
            raise ValueError(
                f"learners must be a list of some of {listing(LEARNERS)}, not {names!r}."
            )
        if self.lightgbm is not None and not isinstance(self.lightgbm, dict):
            raise ValueError(f"lightgbm must be a dict of settings, not {self.lightgbm!r}.")
        refuse_unknown(self.lightgbm or {})
        self.design_ = Design.fit(training.x, self.columns_.is_category)
        sample = training.sample(self.design_, fold_count(len(training.x)), slice(None))
        self.propensity_ = training.propensity(sample, seed)
        probability = by_fold(sample, self.propensity_.predict)
        settings = Settings(self._names(), self.lightgbm, seed=seed)
        self.model_ = UpliftModel.fit(sample, training.y, probability, settings)

    def _predict(self, x: np.ndarray) -> np.ndarray:
        return self._scores(x, self._names()[:1])[self._names()[0]]

    def _scores(self, x: np.ndarray, names: Sequence[str]) -> dict[str, np.ndarray]:
        scores = {name: np.empty((len(x), len(self.arms_))) for name in names}
        key = np.full(len(x), NEW)
        for rows, inputs, fold in batches(self.design_, x, key, 1):
            probability = self.propensity_.predict(inputs, fold)
            found = self.model_.predict(inputs, fold, key[rows], probability, names).scores
            for name in names:
                scores[name][rows] = found[name]
        return scores


class AutoLearner(MetaLearner):
    """A stack of all the others and simpler shapes, shrunk toward a constant effect."""

    name = "auto"


class SLearner(MetaLearner):
    """One outcome model, with the arm as a feature."""

    name = "s"


class TLearner(MetaLearner):
    """One outcome model an arm."""

    name = "t"


class XLearner(MetaLearner):
    """Models of each row's gap to its imputed outcome in the other arm."""

    name = "x"


class RLearner(MetaLearner):
    """The outcome's residual regressed on the treatment's."""

    name = "r"


class DRLearner(MetaLearner):
    """A model of the doubly robust score."""

    name = "dr"


class ClassTransformLearner(MetaLearner):
    """A model of whether the outcome equals the treatment, or of the transformed outcome."""

    name = "class_transform"


class LearnerSet(MetaLearner):
    """Several learners on one set of shared models. `predict` gives the first."""

    def __init__(
        self,
        learners: Sequence[str] = ("s", "t", "x", "r", "dr"),
        lightgbm: dict[str, Any] | None = None,
        randomized: bool = False,
        random_state: int | None = 42,
        control: Any = 0,
    ) -> None:
        super().__init__(lightgbm, randomized, random_state, control)
        self.learners = learners

    def _names(self) -> Sequence[str]:
        return self.learners

    def predict_all(self, X: Any) -> dict[str, np.ndarray]:
        """What `predict` would give for each learner, by name."""
        scores = self._scores(self._matrix(X), self.learners)
        return {name: self._shaped(each) for name, each in scores.items()}

"""A study's full-size models, and what they predict."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from upliftdb.learners.design import Design
from upliftdb.learners.model import UpliftModel
from upliftdb.learners.nuisance import Propensity
from upliftdb.learners.sample import NEW, batches
from upliftdb.learners.serialisation import storable
from upliftdb.learners.textbook import Regressions


@storable("FittedStudy")
@dataclass(frozen=True)
class FittedStudy:
    """The lists are by outcome; an outcome with too little to learn from has no model."""

    learners: list[str]
    # The outcomes that new rows are scored on.
    decisive: list[int]
    plain: Design
    regressions: list[Regressions]
    models: list[UpliftModel | None]
    design: Design
    propensity: Propensity
    n_folds: int

    def predict(
        self, outcome: int, x: np.ndarray, key: np.ndarray, linear: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The expected outcome by arm, and the champion's uplift by treated arm. With no model,
        those are the regressions' predictions, `linear`, and NaN."""
        model, champion = self.models[outcome], self.learners[0]
        mu, scores = linear.copy(), np.full((len(x), linear.shape[1] - 1), np.nan)
        if model:
            for rows, inputs, fold in batches(self.design, x, key, self.n_folds):
                probability = self.propensity.predict(inputs, fold)
                found = model.predict(inputs, fold, key[rows], probability, [champion])
                mu[rows], scores[rows] = found.mu, found.scores[champion]
        return mu, scores

    def predict_new(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """Under the names of upliftdb.deploy.model."""
        columns, key, terms = {}, np.full(len(x), NEW), self.plain.terms(x, float)
        for outcome in self.decisive:
            mu, scores = self.predict(outcome, x, key, self.regressions[outcome].predict(terms))
            columns[f"untreated_{outcome}"] = mu[:, 0]
            for arm in range(1, mu.shape[1]):
                columns[f"effect_{outcome}_{arm}"] = scores[:, arm - 1]
                columns[f"treated_{outcome}_{arm}"] = mu[:, arm]
        return columns

    def log_odds(self, x: np.ndarray) -> np.ndarray:
        """Of each treated arm against the control, for new rows."""
        parts = batches(self.design, x, np.full(len(x), NEW), self.n_folds)
        p = np.vstack([self.propensity.predict(inputs, fold) for _, inputs, fold in parts])
        return np.log(p[:, 1:] / p[:, :1])

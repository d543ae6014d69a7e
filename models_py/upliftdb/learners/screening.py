"""How well the features foretell an outcome or an arm. Each half of the rows predicts the other.

A screen gives every row's prediction and each column's importance, which is the variance that the
column adds to the predictions. With too few rows it gives None.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from upliftdb.learners.boosting import Trees
from upliftdb.learners.design import Design
from upliftdb.learners.inputs import Inputs
from upliftdb.learners.regressor import Fitter, Recipe
from upliftdb.learners.sample import Sample, batches
from upliftdb.learners.textbook import Regressions

# The test of an arm's screen, in int_uplift__screen_tests, allows for exactly two.
FOLDS = 2
_FEWEST_ROWS = 20
_OUTCOME = Recipe(linear=True, trees=Trees(leaves=16, rate=0.25, leaf_share=0.001, most_rounds=80))
_ARM = Recipe(linear=True, trees=Trees(leaves=4, rate=0.15, leaf_share=0.02, most_rounds=60))

Found = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Screen:
    """Rows to predict. The models learn from those that are `is_fitted`."""

    x: np.ndarray
    is_category: np.ndarray
    arm: np.ndarray
    fold: np.ndarray
    weight: np.ndarray
    is_fitted: np.ndarray
    seed: int

    def take(self, rows: np.ndarray) -> Screen:
        names = ["x", "arm", "fold", "weight", "is_fitted"]
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def extended(self, numbers: list[np.ndarray]) -> Screen:
        is_category = np.append(self.is_category, np.zeros(len(numbers), bool))
        return replace(self, x=np.column_stack([self.x, *numbers]), is_category=is_category)


def outcome_screen(screen: Screen, y: np.ndarray) -> Found | None:
    """The outcome expected without treatment, by a line or by trees that may bend that line.

    The line is unpenalised and uncapped, so it finds an outcome that is the small difference of
    two large features. Both know the arm, lest they take its effect for the features'.
    """
    screen = replace(screen, is_fitted=screen.is_fitted & ~np.isnan(y))
    known = screen.is_fitted
    if np.bincount(screen.fold[known], minlength=FOLDS).min() < _FEWEST_ROWS:
        return None
    target, width = y[known] - y[known].mean(), len(screen.is_category)
    arms = np.eye(screen.arm.max() + 1)[screen.arm[known], 1:]

    # Revenue is orders times basket, so the strongest numbers also enter as products.
    strength = np.where(screen.is_category, 0, _line(screen, target, arms)[1])
    strongest = [at for at in np.argsort(-strength)[:3] if strength[at] > 0]
    further: dict[tuple[int, ...], np.ndarray] = {
        pair: np.nan_to_num(screen.x[:, pair].prod(axis=1)) for pair in combinations(strongest, 2)
    }
    # An outcome may be a threshold of one of them, which would fall inside a tree's bin.
    for at in strongest:
        if (cut := _deciding_cut(screen.x[known, at], target)) is not None:
            further[(at,)] = 1.0 * (screen.x[:, at] <= cut)
    line, of_terms = _line(screen.extended([*further.values()]), target, arms)
    of_line = of_terms[:width].copy()
    for columns, importance in zip(further, of_terms[width:], strict=True):
        of_line[list(columns)] += importance

    trees, of_inputs = _boosted(screen.extended([line]), target, _OUTCOME, arms)
    of_trees = of_inputs[:width] + of_inputs[width] * of_line / (of_line.sum() or 1)
    predicted, importances = min(
        (line, of_line),
        (trees, of_trees),
        key=lambda found: _spread_in_arms(screen.take(known), target - found[0][known]),
    )
    return predicted + y[known].mean(), importances


def arm_screen(screen: Screen, is_in_pair: np.ndarray) -> Found | None:
    """How much each row of one treated arm and the control looks like a treated one."""
    screen = screen.take(is_in_pair)
    cell, fitted = 2 * screen.fold + (screen.arm > 0), screen.is_fitted
    sizes = np.bincount(cell[fitted], screen.weight[fitted], 2 * FOLDS)
    if sizes.min() == 0 or fitted.sum() < FOLDS * _FEWEST_ROWS:
        return None
    evened, target = replace(screen, weight=screen.weight / sizes[cell]), screen.arm[fitted] > 0
    return _boosted(evened, 1.0 * target, _ARM, np.empty((len(target), 0)))


def _deciding_cut(values: np.ndarray, centred: np.ndarray) -> float | None:
    """The cut in `values` that explains most of an outcome's variance, if that is over 90%."""
    order = np.argsort(values)
    values, below, count = values[order], centred[order].cumsum()[:-1], np.arange(1, len(order))
    explained = (values[:-1] < values[1:]) * below**2 * len(order) / (count * count[::-1])
    return values[explained.argmax()] if explained.max() > 0.9 * (centred @ centred) else None


def _boosted(screen: Screen, target: np.ndarray, recipe: Recipe, arms: np.ndarray) -> Found:
    fitted = screen.take(screen.is_fitted)
    design = Design.fit(fitted.x, fitted.is_category)
    inputs = Inputs.of(fitted.x, design).extended(arms)
    terms = inputs.table.terms
    sample = Sample(inputs, fitted.arm, fitted.fold, fitted.weight, arms.shape[1] + 1, FOLDS)
    model = Fitter(sample, screen.seed).fit(recipe, target)
    predicted = np.empty(len(screen.x))
    for rows, inputs, fold in batches(design, screen.x, screen.fold, FOLDS):
        predicted[rows] = model.predict(inputs.extended(np.zeros((len(rows), arms.shape[1]))), fold)
    importance = _importance(design, terms, model.coefficients)
    for trees in model.boosted:
        importance += trees.gains[: len(importance)] / len(target)
    return predicted, importance


def _line(screen: Screen, target: np.ndarray, arms: np.ndarray) -> Found:
    fitted = screen.take(screen.is_fitted)
    design = Design.fit(fitted.x, fitted.is_category, plain=True)
    terms = design.terms(fitted.x, float)
    with_arms, alike = np.hstack([terms, arms]), np.zeros(len(target), int)
    lines = []
    for fold in range(FOLDS):
        others = np.where(fitted.fold == fold, np.nan, target)
        lines.append(Regressions.fit(with_arms, others, alike, fitted.weight, alike, False))
    coefficients = np.array([line.coefficients[0, : terms.shape[1] + 1] for line in lines])
    both = design.terms(screen.x, float) @ coefficients[:, 1:].T + coefficients[:, 0]
    return np.choose(screen.fold, both.T), _importance(design, terms, coefficients)


def _importance(design: Design, terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    slopes = coefficients[:, 1 : terms.shape[1] + 1].mean(axis=0)
    columns = np.r_[design.column, design.flag_column]
    return 1.0 * np.bincount(columns, slopes**2 * terms.var(axis=0), len(design.is_category))


def _spread_in_arms(rows: Screen, residual: np.ndarray) -> float:
    means = np.bincount(rows.arm, residual) / np.maximum(np.bincount(rows.arm), 1)
    return float(rows.weight @ (residual - means[rows.arm]) ** 2)

"""Cross-fitted LightGBM. The folds boost in step and stop together, on their pooled loss."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from upliftdb.errors import StudyError
from upliftdb.learners import links
from upliftdb.learners.lightgbm_internals import subset
from upliftdb.learners.parallel import in_threads, library_threads

# LightGBM keeps one count of threads for the whole process, and crashes if that changes during a call.
THREADS = library_threads()
REPEATABLE = {
    "deterministic": True,
    "force_row_wise": True,
    "verbosity": -1,
    "num_threads": THREADS,
}
_BINNING = {"max_bin": 127, "feature_pre_filter": False, "bin_construct_sample_cnt": 10_000}
_ROUNDS_A_STEP = 5
_STEPS_OF_PATIENCE = 3


@dataclass(frozen=True)
class Trees:
    """The shape of a boosted model."""

    leaves: int
    rate: float
    leaf_share: float
    most_rounds: int = 400
    least_rounds: int = 0
    random_splits: bool = False

    def settings(self, rows: int) -> dict[str, Any]:
        # More rows support larger steps and trees; the penalty keeps thin leaves from taking them.
        growth = float(np.clip(np.sqrt(rows / 50_000), 1, 3))
        return {
            "num_leaves": round(self.leaves * growth**0.5) if self.leaves > 2 else 2,
            "learning_rate": min(self.rate * growth, 0.3),
            "min_data_in_leaf": int(np.clip(rows * self.leaf_share, 8, 500)),
            "feature_fraction": 0.7,
            "extra_trees": self.random_splits,
            "max_cat_to_onehot": 12,
            "max_cat_threshold": 16,
            "cat_smooth": 50,
            "cat_l2": 200,
            "lambda_l2": 2 * growth**4,
        }


@dataclass(frozen=True)
class Binned:
    """For each fold, the rows that its member is trained on and, if any, those that it holds out."""

    training: list[lightgbm.Dataset]
    held_out: dict[int, lightgbm.Dataset]

    @classmethod
    def of(cls, x: np.ndarray, is_category: np.ndarray, fold: np.ndarray, n_folds: int) -> Binned:
        categories = np.flatnonzero(is_category).tolist()
        settings = _BINNING | REPEATABLE
        data = lightgbm.Dataset(
            x, np.zeros(len(x)), categorical_feature=categories, params=settings
        )
        training = [subset(data, fold != k) for k in range(n_folds)]
        return cls(training, {k: subset(data, fold == k) for k in np.unique(fold)})


def boost(
    data: Binned,
    link: links.Link,
    targets: list[np.ndarray],
    starts: list[np.ndarray],
    weight: np.ndarray,
    fold: np.ndarray,
    trees: Trees,
    seed: int,
) -> list[str]:
    """A model for each fold, as text; none if no tree improves on the raw scores in `starts`."""
    settings = trees.settings(len(fold)) | _BINNING | REPEATABLE
    settings |= {
        "objective": links.OBJECTIVES[link],
        "max_delta_step": 0 if link == "identity" else 2,
    }

    def labelled(part: lightgbm.Dataset, k: int, rows: np.ndarray) -> lightgbm.Dataset:
        part.set_field("label", targets[k][rows]).set_field("weight", weight[rows])
        return part.set_field("init_score", starts[k][rows])

    boosters = [
        lightgbm.Booster(settings | {"seed": seed + k}, labelled(part, k, fold != k))
        for k, part in enumerate(data.training)
    ]
    for k, part in data.held_out.items():
        boosters[k].add_valid(labelled(part, k, fold == k), "held_out")
    shares = np.bincount(fold, weight, len(targets)) / weight.sum()

    def held_out_loss(booster: lightgbm.Booster) -> float:
        return sum(result[2] for result in booster.eval_valid())

    def step(booster: lightgbm.Booster) -> float:
        # LightGBM keeps its log level for each thread.
        booster.reset_parameter({"verbosity": -1})
        for _ in range(_ROUNDS_A_STEP):
            booster.update()
        return held_out_loss(booster)

    rounds, loss = 0, np.dot(shares, [held_out_loss(booster) for booster in boosters])
    # A step has to earn about as much as a further parameter would.
    worthwhile = 0.3 / len(fold) * (2 * loss if link == "identity" else 1)
    for done in range(_ROUNDS_A_STEP, trees.most_rounds + 1, _ROUNDS_A_STEP):
        now = np.dot(shares, in_threads(step, boosters))
        if now < loss - worthwhile or done <= trees.least_rounds:
            rounds, loss = done, now
        elif done - rounds >= _STEPS_OF_PATIENCE * _ROUNDS_A_STEP:
            break
    return [booster.model_to_string(num_iteration=rounds) for booster in boosters] if rounds else []


def boost_as_given(
    x: np.ndarray,
    is_category: np.ndarray,
    link: links.Link,
    target: np.ndarray,
    weight: np.ndarray,
    settings: dict[str, Any],
    seed: int,
) -> str:
    """One model with the user's settings and LightGBM's defaults for the rest."""
    own = {"objective": links.OBJECTIVES[link]} | REPEATABLE
    if not {"seed", "random_state", "random_seed"} & set(settings):
        own["seed"] = seed
    categories = np.flatnonzero(is_category).tolist()
    data = lightgbm.Dataset(x, target, weight=weight, categorical_feature=categories)
    try:
        return lightgbm.train(own | settings | {"num_threads": THREADS}, data).model_to_string()
    except (lightgbm.basic.LightGBMError, TypeError, ValueError) as error:
        raise StudyError(f"LightGBM refuses the `lightgbm` settings: {error}".strip()) from None

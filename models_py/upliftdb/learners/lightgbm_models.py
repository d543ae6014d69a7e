"""LightGBM as the user sets it up, and the settings that every call of it needs."""

from __future__ import annotations

from typing import Any

import lightgbm
import numpy as np

from upliftdb.errors import StudyError
from upliftdb.learners.links import Link
from upliftdb.learners.parallel import library_threads

# LightGBM keeps one count of threads for the whole process, and crashes if that changes during a call.
THREADS = library_threads()
REPEATABLE = {
    "deterministic": True,
    "force_row_wise": True,
    "verbosity": -1,
    "num_threads": THREADS,
}


class Model:
    def __init__(self, text: str) -> None:
        self._booster = lightgbm.Booster(model_str=text)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self._booster.predict(x, raw_score=True, num_threads=THREADS))


def fit_as_given(
    x: np.ndarray,
    is_category: np.ndarray,
    link: Link,
    target: np.ndarray,
    weight: np.ndarray,
    settings: dict[str, Any],
    seed: int,
) -> str:
    """One model, as text, with the user's settings and LightGBM's defaults for the rest."""
    own = {"objective": "binary" if link == "logit" else "l2"} | REPEATABLE
    if not {"seed", "random_state", "random_seed"} & set(settings):
        own["seed"] = seed
    categories = np.flatnonzero(is_category).tolist()
    data = lightgbm.Dataset(x, target, weight=weight, categorical_feature=categories)
    try:
        return lightgbm.train(own | settings | {"num_threads": THREADS}, data).model_to_string()
    except (lightgbm.basic.LightGBMError, TypeError, ValueError) as error:
        raise StudyError(f"LightGBM refuses the `lightgbm` settings: {error}".strip()) from None

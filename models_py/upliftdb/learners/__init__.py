"""Uplift learners with scikit-learn's conventions: `fit(X, y, treatment)`, then `predict(X)`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from upliftdb.learners.estimators import (
        AutoLearner,
        ClassTransformLearner,
        DRLearner,
        LearnerSet,
        RLearner,
        SLearner,
        TLearner,
        XLearner,
    )
    from upliftdb.learners.tree_estimators import UpliftForest, UpliftTree

__all__ = [
    "AutoLearner",
    "ClassTransformLearner",
    "DRLearner",
    "LearnerSet",
    "RLearner",
    "SLearner",
    "TLearner",
    "UpliftForest",
    "UpliftTree",
    "XLearner",
]


def __getattr__(name: str) -> Any:
    """The learners load on first use, because scoring needs neither scikit-learn nor LightGBM."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    module = "tree_estimators" if name.startswith("Uplift") else "estimators"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

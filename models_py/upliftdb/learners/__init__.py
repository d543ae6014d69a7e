"""Uplift learners with scikit-learn's conventions: `fit(X, y, treatment)`, then `predict(X)`."""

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

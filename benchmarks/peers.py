"""The peers' estimators, each with LightGBM of 200 trees, depth 4 and rate 0.05."""

import warnings

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor

BOOSTING = {"n_estimators": 200, "max_depth": 4, "learning_rate": 0.05, "verbose": -1}


def dense(features):
    """One-hot categories, and gaps filled with the median and flagged, as the peers need."""
    x = pd.get_dummies(features).astype(float)
    flags = x.isna().loc[:, lambda gaps: gaps.any()]
    return np.column_stack([x.fillna(x.median()), flags]).astype(float)


def causalml_meta_learners(x, treated, y, new, p, new_p):
    from causalml.inference import meta

    warnings.simplefilter("ignore")
    regressor, classifier = LGBMRegressor(**BOOSTING), LGBMClassifier(**BOOSTING)
    if np.isin(y, [0, 1]).all():
        learners = {
            "s": meta.BaseSClassifier(classifier),
            "t": meta.BaseTClassifier(classifier),
            "x": meta.BaseXClassifier(outcome_learner=classifier, effect_learner=regressor),
        }
    else:
        kinds = {"s": meta.BaseSRegressor, "t": meta.BaseTRegressor, "x": meta.BaseXRegressor}
        learners = {name: kind(regressor) for name, kind in kinds.items()}
    learners["r"] = meta.BaseRRegressor(regressor, random_state=0)
    learners["dr"] = meta.BaseDRRegressor(regressor)
    scores = {}
    for name, learner in learners.items():
        learner.fit(X=x, treatment=treated, y=y, p=p)
        scores[name] = learner.predict(new, p=new_p).ravel()
    return scores


def every_peer(x, treated, y, new, observational):
    from causalml.inference.tree import UpliftRandomForestClassifier
    from econml.dml import CausalForestDML, LinearDML

    p, new_p = np.full(len(x), treated.mean()), np.full(len(new), treated.mean())
    if observational:
        model = LGBMClassifier(**BOOSTING).fit(x, treated)
        p, new_p = (np.clip(model.predict_proba(rows)[:, 1], 0.02, 0.98) for rows in (x, new))
    found = causalml_meta_learners(x, treated, y, new, p, new_p)
    scores = {f"causalml_{name}": uplift for name, uplift in found.items()}
    if np.isin(y, [0, 1]).all() and not observational:
        forest = UpliftRandomForestClassifier("0", n_estimators=50, random_state=0)
        forest.fit(X=x, treatment=treated.astype(str), y=y)
        scores["causalml_uplift_forest"] = forest.predict(new).ravel()
    shared = {
        "model_y": LGBMRegressor(**BOOSTING),
        "model_t": LGBMClassifier(**BOOSTING),
        "discrete_treatment": True,
        "random_state": 0,
    }
    forest = CausalForestDML(min_samples_leaf=50 if len(x) > 10_000 else 5, **shared)
    scores["econml_causal_forest"] = forest.fit(y, treated, X=x).effect(new)
    scores["econml_linear_dml"] = (
        LinearDML(**shared).fit(y, treated, X=x, inference=None).effect(new)
    )
    return scores

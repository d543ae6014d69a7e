"""The peers' estimators. causalml's and econml's have LightGBM of 200 trees, depth 4 and rate 0.05."""

import os
import subprocess
import tempfile
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import StandardScaler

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


def in_r(script, folder, **tables):
    """What an R script prints, given matrices by name. RSCRIPT names an Rscript that has grf."""
    for name, table in tables.items():
        np.asarray(table, float).tofile(folder / name)
    shapes = {name: np.reshape(table, (len(table), -1)).shape for name, table in tables.items()}
    reading = [
        f"{name} <- matrix(readBin('{folder / name}', 'double', {n * p}), {n}, byrow = TRUE)"
        for name, (n, p) in shapes.items()
    ]
    (folder / "script.R").write_text("\n".join([*reading, script]))
    printed = subprocess.check_output([os.environ.get("RSCRIPT", "Rscript"), folder / "script.R"])
    return np.array(printed.split(), float)


def grf(x, treated, y, new, observational):
    script = f"""
        forest <- grf::causal_forest(x, y[, 1], w[, 1], W.hat = {"NULL" if observational else "mean(w)"},
            num.trees = {2000 if len(x) <= 5000 else 500}, num.threads = 1, seed = 1)
        cat(predict(forest, new, num.threads = 1)$predictions)
    """
    with tempfile.TemporaryDirectory() as folder:
        return in_r(script, Path(folder), x=x, w=treated, y=y, new=new)


def bcf(x, treated, y, new, observational):
    from stochtree import BCFModel

    general = {"random_seed": 1, "num_threads": 1}
    general |= {} if observational else {"propensity_covariate": "none"}
    model = BCFModel()
    model.sample(x, 1.0 * treated, y, general_params=general)
    return model.predict(new, np.ones(len(new)), type="mean", terms="cate").ravel()


def early_stopped(x, y, weight=None, depth=4):
    """A function that averages four folds' models, which stopped on their held-out loss."""
    settings = {
        "objective": "binary" if np.isin(y, [0, 1]).all() else "l2",
        "max_depth": depth,
        "learning_rate": 0.08,
        "min_data_in_leaf": min(max(len(y) // 200, 5), 100),
        "verbose": -1,
    }
    stop = lightgbm.early_stopping(20, verbose=False)
    data = lightgbm.Dataset(x, y, weight=weight)
    options = {"nfold": 4, "stratified": False, "callbacks": [stop], "return_cvbooster": True}
    folds = lightgbm.cv(settings, data, 500, **options)["cvbooster"]
    return lambda rows: np.mean(folds.predict(rows), axis=0)


def careful_learners(x, treated, y, new, observational):
    """The S- and R-learners with early stopping, and the R-learner with a lasso."""

    def held_out(target):
        is_odd, found = np.arange(len(y)) % 2 == 1, np.empty(len(y))
        for half in (is_odd, ~is_odd):
            found[half] = early_stopped(x[~half], target[~half])(x[half])
        return found

    single = early_stopped(np.column_stack([x, treated]), y)
    as_control, as_treated = (single(np.c_[new, np.full(len(new), arm)]) for arm in (0, 1))
    gap = treated - (held_out(treated).clip(0.02, 0.98) if observational else treated.mean())
    target = (y - held_out(y)) / gap
    scaler = StandardScaler().fit(x)
    lasso = LassoCV(alphas=20, eps=0.02, cv=4).fit(
        scaler.transform(x), target, sample_weight=gap**2
    )
    return {
        "s_early": as_treated - as_control,
        "r_early": early_stopped(x, target, gap**2, depth=2)(new),
        "r_lasso": lasso.predict(scaler.transform(new)),
    }


def all_thirteen(*case):
    return every_peer(*case) | careful_learners(*case) | {"grf": grf(*case), "bcf": bcf(*case)}

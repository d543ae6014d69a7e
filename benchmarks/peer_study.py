"""A study as a pandas script on the peers: a CSV in; scores, deciles, metrics and a chart out.

python -m benchmarks.peer_study STUDY.yml OUT

A study that names its learners gets scikit-uplift's two. Any other gets causalml's five
meta-learners and econml's causal forest.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from lightgbm import LGBMClassifier
from matplotlib.figure import Figure
from sklearn.model_selection import train_test_split
from sklift import metrics

from benchmarks import peers


def two_learners(x, treated, y, new):
    from sklift.models import ClassTransformation, TwoModels

    first, second, third = (LGBMClassifier(**peers.BOOSTING) for _ in range(3))
    models = {"t": TwoModels(first, second), "class_transform": ClassTransformation(third)}
    return {name: model.fit(x, y, treated).predict(new) for name, model in models.items()}


def six_learners(x, treated, y, new):
    from econml.grf import CausalForest

    p, new_p = (np.full(len(rows), treated.mean()) for rows in (x, new))
    scores = peers.causalml_meta_learners(x, treated, y, new, p, new_p)
    forest = CausalForest(200, max_depth=6, min_samples_leaf=100, inference=False, n_jobs=-1)
    return scores | {"forest": forest.fit(x, treated, y).predict(new).ravel()}


def main(study_file, out):
    study = yaml.safe_load(study_file.read_text())
    table, treatment = pd.read_csv(study["source"]), study["treatment"]
    treated = (table[treatment["column"]] != treatment["control"]).to_numpy(int)
    x, y = peers.dense(table[study["features"]]), table[study["outcomes"][0]].to_numpy()
    train, test = train_test_split(
        np.arange(len(y)), test_size=0.3, stratify=treated, random_state=0
    )
    learn = two_learners if "learners" in study else six_learners
    scores = learn(x[train], treated[train], y[train], x[test])

    out.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(scores).to_parquet(out / "scores.parquet")
    axes, deciles, found = Figure().subplots(), {}, {}
    for name, score in scores.items():
        judged = y[test], score, treated[test]
        deciles[name] = metrics.uplift_by_percentile(*judged, std=True)
        found[name] = {
            "qini": metrics.qini_auc_score(*judged),
            "auuc": metrics.uplift_auc_score(*judged),
            "top 30%": metrics.uplift_at_k(*judged, "overall"),
        }
        curve = metrics.qini_curve(*judged)
        axes.plot(*(each[:: 1 + len(each) // 100] for each in curve), label=name)
    pd.concat(deciles).to_csv(out / "deciles.csv")
    pd.DataFrame(found).to_csv(out / "metrics.csv")
    axes.figure.savefig(out / "qini.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""A default study as a pandas and causalml script: CSV in; tables and a chart out.

python -m benchmarks.peer_study STUDY.yml OUT
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from causalml.inference.tree import UpliftRandomForestClassifier, UpliftTreeClassifier
from causalml.match import create_table_one
from lightgbm import LGBMClassifier
from matplotlib.figure import Figure
from sklearn.model_selection import train_test_split

from benchmarks import peers


def qini_curve(y, treated):
    """Of rows that are sorted best first."""
    n_treated, n_control = np.cumsum(treated), np.maximum(np.cumsum(1 - treated), 1)
    return np.cumsum(y * treated) - np.cumsum(y * (1 - treated)) * n_treated / n_control


def qini(y, treated):
    curve = qini_curve(y, treated)
    return (curve.mean() - curve[-1] / 2) / treated.sum()


def scores_of(x, treated, y, new):
    share = treated.mean()
    p, new_p = np.full(len(x), share), np.full(len(new), share)
    scores = peers.causalml_meta_learners(x, treated, y, new, p, new_p)
    weight = np.where(treated, 1 / share, 1 / (1 - share))
    transformed = LGBMClassifier(**peers.BOOSTING).fit(x, y == treated, sample_weight=weight)
    scores["class_transform"] = 2 * transformed.predict_proba(new)[:, 1] - 1
    response = LGBMClassifier(**peers.BOOSTING).fit(x[treated == 1], y[treated == 1])
    scores["response"] = response.predict_proba(new)[:, 1]
    shape = {"control_name": "0", "min_samples_leaf": 100, "max_features": x.shape[1]}
    tree = UpliftTreeClassifier(max_depth=3, **shape)
    tree.fit(X=x, treatment=treated.astype(str), y=y)
    scores["tree"] = np.diff(tree.predict(new)).ravel()
    forest = UpliftRandomForestClassifier(n_estimators=200, max_depth=6, n_jobs=-1, **shape)
    forest.fit(X=x, treatment=treated.astype(str), y=y)
    scores["forest"] = forest.predict(new).ravel()
    return scores


def main(study_file, out):
    study = yaml.safe_load(study_file.read_text())
    table, treatment = pd.read_csv(study["source"]), study["treatment"]
    table = table[table[treatment["column"]].isin([treatment["control"], *treatment["arms"]])]
    treated = (table[treatment["column"]] != treatment["control"]).to_numpy(int)
    x, y = peers.dense(table[study["features"]]), table[study["outcomes"][0]].to_numpy()
    out.mkdir(parents=True, exist_ok=True)
    named = pd.DataFrame(x).rename(columns=str)
    create_table_one(named.assign(w=treated), "w", list(named)).to_csv(out / "balance.csv")

    train, test = train_test_split(
        np.arange(len(y)), test_size=0.3, stratify=treated, random_state=0
    )
    scores = scores_of(x[train], treated[train], y[train], x[test])
    pd.DataFrame(scores).to_parquet(out / "scores.parquet")
    rng, axes, deciles, qinis = np.random.default_rng(0), Figure().subplots(), {}, {}
    for name, score in scores.items():
        rows = test[np.argsort(-score)]
        ranked = pd.DataFrame({"y": y[rows], "w": treated[rows]})
        ranked["decile"] = np.arange(len(rows)) * 10 // len(rows)
        deciles[name] = ranked.groupby(["decile", "w"]).y.agg(["mean", "sem", "size"])
        draws = (np.sort(rng.integers(0, len(rows), len(rows))) for _ in range(200))
        resampled = [qini(y[rows[draw]], treated[rows[draw]]) for draw in draws]
        qinis[name] = [qini(y[rows], treated[rows]), *np.quantile(resampled, [0.025, 0.975])]
        axes.plot(qini_curve(y[rows], treated[rows])[:: len(rows) // 100], label=name)
    pd.concat(deciles).to_csv(out / "deciles.csv")
    pd.DataFrame(qinis).to_csv(out / "qini.csv")
    axes.figure.savefig(out / "qini.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

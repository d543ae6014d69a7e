"""The deployed model: its speed beside a causalml script, its accuracy, its rules and its reasons.

python -m benchmarks.deployment [scoring|accuracy|rules]
"""

import sys

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

import upliftdb
from benchmarks.accuracy import rmse, standard_cases
from benchmarks.common import BIN, PEER_PYTHON, WORK, arm_numbers, measured, on_every_core, show
from benchmarks.replay import settings_for
from benchmarks.scale_inputs import write_study
from upliftdb import simulate
from upliftdb.deploy.distilling import distil_all
from upliftdb.learners import AutoLearner
from upliftdb.steps.deploying import uplift_standard

PEER = [*PEER_PYTHON, "benchmarks.peer_score"]


def twenty_features(rows, seed):
    table, rng = simulate.simulate("coupon", rows, seed), np.random.default_rng(seed + 1)
    extra = {f"amount{at}": rng.lognormal(3, 1, rows).round(2) for at in range(6)}
    return table.drop(columns="true_uplift_treated").assign(
        unit_id=table.unit_id + seed * rows, **extra
    )


def scoring():
    WORK.mkdir(parents=True, exist_ok=True)
    training, model, out = WORK / "training.parquet", WORK / "x_learner.pickle", WORK / "deployed"
    (table := twenty_features(50_000, 0)).to_parquet(training)
    settings = {"unit_id": "unit_id", "features": simulate.feature_names(table)}
    study = write_study(
        "deployed", training, economics={"value": 20, "contact_cost": 0.8}, **settings
    )
    show("The model", upliftdb.run(study, out).table("deployed_model").iloc[:, 2:])
    print(f"Its SQL has {len(upliftdb.sql(study, 'postgres', 'customers', out)) // 1000} kB.")
    measured(*PEER, "fit", training, model)
    found = {}
    for millions, kind in ((3, "parquet"), (10, "parquet"), (3, "csv")):
        new, to = new_file(millions, kind), WORK / f"list.{kind}"
        to.unlink(missing_ok=True)
        ours = measured(BIN / "uplift", "score", study, new, "--to", to, "--out", out)
        theirs = measured(*PEER, "score", new, model, to)
        found[f"{millions}M rows, {kind}"] = [*ours, *theirs, theirs[0] / ours[0]]
    show(
        "Scoring", pd.DataFrame(found, ["seconds", "MB", "peer's seconds", "peer's MB", "ratio"]).T
    )


def new_file(millions, kind):
    file = WORK / f"new_{millions}.{kind}"
    if not file.exists() and kind == "csv":
        duckdb.read_parquet(str(new_file(millions, "parquet"))).write_csv(str(file))
    elif not file.exists():
        parts = (
            twenty_features(1_000_000, 1 + at).drop(columns=["arm", "y"]) for at in range(millions)
        )
        pyarrow.parquet.write_table(pa.concat_tables(map(pa.table, parts)), file)
    return file


def one_accuracy(case):
    name, _, observational, table, held = case
    features, (arms, arm) = table[simulate.feature_names(table)], arm_numbers(table)
    labels = list(features.select_dtypes(exclude="number"))
    v = features.assign(**{n: pd.factorize(features[n])[0] for n in labels}).to_numpy(float)

    def frame(values):
        return pd.DataFrame(values, columns=features.columns).astype(
            dict.fromkeys(labels, "category")
        )

    y = table.y[~held]
    champion = AutoLearner(randomized=not observational).fit(frame(v[~held]), y, arm[~held])

    def predict(values):
        return dict(
            zip(arms, champion.predict(frame(values)).reshape(len(values), -1).T, strict=True)
        )

    def standard(_, target):
        return uplift_standard(target, y.var() / len(y))

    formulas = distil_all(
        v[~held], features.columns.isin(labels), np.ones(len(y)), predict, standard
    )
    rows = []
    for label, score in predict(v[held]).items():
        formula, fidelity = formulas[label]
        truth = table[f"true_uplift_{label}"][held]
        errors = rmse(formula.predict(v[held].T)[0], truth), rmse(score, truth)
        rows.append([name, *errors, fidelity, len(formula.test), len(formula.sql("double")) / 1000])
    return rows


def accuracy():
    rows = [row for found in on_every_core(one_accuracy, standard_cases()) for row in found]
    table = pd.DataFrame(rows, columns=["case", "deployed", "champion", "fidelity", "trees", "kB"])
    table = table.groupby("case").mean().eval("ratio = deployed / champion")
    show(f"RMSE: geometric mean ratio {np.exp(np.log(table.ratio).mean()):.3f}", table)


def niche(rows, seed):
    """The coupon pays only for app users who have been away for over seven months."""
    rng = np.random.default_rng(seed)
    features, base = simulate.customers(rng, rows)
    control = 0.8 / (1 + np.exp(-base))
    effect = 0.1 * ((features.channel == "app") & (features.recency > 7)).to_numpy()
    means = {"control": control, "treated": control + effect}
    return simulate.draw_study(rng, features, means, np.array([0.5, 0.5]), simulate.bernoulli(rng))


def one_niche(seed):
    money, out = {"value": 20, "contact_cost": 0.5}, WORK / f"niche_{seed}"
    study = settings_for(niche(50_000, seed), learners=["auto"], policy="rules", economics=money)
    rules = upliftdb.run(study, out).table("rules")
    scored = upliftdb.score(study, new := niche(50_000, 100 + seed), out=out)
    gain, chosen = 20 * new.true_uplift_treated - 0.5, scored.best_arm == "treated"
    return {
        "share of the oracle's gain": gain[chosen].sum() / gain.clip(lower=0).sum(),
        "first reason is a driver": scored.reason_1[chosen].str.match("channel|recency").mean(),
        "rules": "; ".join(rules.description[rules.arm == "treated"]),
    }


def rules():
    show("A two-condition niche, 50,000 rows", on_every_core(one_niche, range(4)))


if __name__ == "__main__":
    every = {each.__name__: each for each in (scoring, accuracy, rules)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

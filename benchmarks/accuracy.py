"""Error against the true effect, as a ratio to the best peer's, chosen with hindsight, on the tuning cases.

    python -m benchmarks.accuracy [standard|further]

The peers' errors on the standard cases are read from peer_quality.csv, in the folder `bench`
beside the data folder. Any that are missing are measured, and kept in build/bench.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.common import DATA, WORK, arm_numbers, show
from benchmarks.further_cases import FURTHER
from upliftdb import simulate
from upliftdb.learners import LearnerSet, UpliftForest

RECORDED = DATA.parent / "bench" / "peer_quality.csv"
MEASURED = WORK / "peer_errors.csv"


def standard_cases():
    for name in simulate.SCENARIOS:
        for seed in (1, 2):
            table = simulate.simulate(name, 50_000, seed)
            yield name, seed, name in simulate.OBSERVATIONAL, table, table.unit_id >= 30_000
    for seed, table in pd.read_parquet(DATA / "ihdp.parquet").groupby("replication"):
        yield "ihdp", seed, True, table.drop(columns="replication"), table.unit_id % 5 == 0


def further_cases():
    for make, (rows, observational) in FURTHER.items():
        for seed in (1, 2, 3):
            table = make(np.random.default_rng(seed), rows + 10_000)
            yield make.__name__, seed, observational, table, table.unit_id >= rows


def rmse(uplift, truth):
    return float(np.sqrt(np.mean((uplift - truth) ** 2)))


def own_errors(name, seed, observational, table, held):
    x, (arms, arm) = table[simulate.feature_names(table)], arm_numbers(table)
    training = x[~held], table.y[~held], arm[~held]
    learners = ["auto", "s", "t", "x", "r", "dr", "forest"]
    scores = LearnerSet(learners, randomized=not observational).fit(*training).predict_all(x[held])
    scores["forest_alone"] = UpliftForest().fit(*training).predict(x[held])
    for learner, uplift in scores.items():
        for label, column in zip(arms, uplift.reshape(-1, len(arms)).T, strict=True):
            yield name, seed, label, learner, rmse(column, table[f"true_uplift_{label}"][held])


def peer_errors(name, seed, observational, table, held):
    x = peers.dense(table[simulate.feature_names(table)])
    for label in arm_numbers(table)[0]:
        rows = ~held & table.arm.isin([label, "control"])
        treated, y = (table.arm[rows] == label).to_numpy(int), table.y[rows].to_numpy(float)
        for peer, uplift in peers.every_peer(x[rows], treated, y, x[held], observational).items():
            yield name, seed, label, peer, rmse(uplift, table[f"true_uplift_{label}"][held])


def compare(title, cases):
    columns = ["case", "seed", "arm", "peer", "rmse"]
    WORK.mkdir(parents=True, exist_ok=True)
    if not MEASURED.exists():
        MEASURED.write_text(",".join(columns) + "\n")
    own = []
    for case in cases:
        known = pd.concat(pd.read_csv(file) for file in (RECORDED, MEASURED) if file.exists())
        if not ((known.case == case[0]) & (known.seed == case[1])).any():
            pd.DataFrame(peer_errors(*case)).to_csv(MEASURED, mode="a", header=False, index=False)
        own += own_errors(*case)
    known = pd.concat(pd.read_csv(file) for file in (RECORDED, MEASURED) if file.exists())
    own = pd.DataFrame(own, columns=columns).pivot_table("rmse", "case", "peer")
    theirs = known.astype({"rmse": float}).pivot_table("rmse", "case", "peer").loc[own.index]
    ratios = own.div(theirs.min(axis=1), axis=0)
    ratios["forest_to_forests"] = own.forest / theirs.filter(like="forest").min(axis=1)
    ratios["alone_to_forests"] = own.forest_alone / theirs.filter(like="forest").min(axis=1)
    ratios.loc["geometric mean, floor 0.5"] = np.exp(np.log(ratios.clip(lower=0.5)).mean())
    show(title, ratios.round(3).assign(best_peer=theirs.idxmin(axis=1)))


if __name__ == "__main__":
    sets = {"standard": standard_cases, "further": further_cases}
    for chosen in sys.argv[1:] or sets:
        compare(f"RMSE over the best peer's: {chosen} cases", sets[chosen]())

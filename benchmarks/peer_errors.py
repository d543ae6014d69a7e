"""Fit the thirteen peers to each campaign, and store their errors and regrets in peer_errors.csv.

python -m benchmarks.peer_errors

It takes about half an hour, and needs an Rscript that has grf, named in RSCRIPT. Stored cases are skipped.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import campaigns
from benchmarks.common import on_every_core
from upliftdb.simulate import feature_names

STORED = Path(__file__).with_suffix(".csv")
KEY = ["campaign", "rows", "seed"]


def cases():
    sizes = campaigns.SEEDS.items()
    return [
        (name, n, seed)
        for n, seeds in sizes
        for name in campaigns.CAMPAIGNS
        for seed in range(seeds)
    ]


def measure(case):
    from benchmarks import peers

    make = campaigns.CAMPAIGNS[case[0]]
    table, new = campaigns.draw(make, *case[1:])
    x = peers.dense(pd.concat([table, new])[feature_names(table)])
    treated, y = (table.arm == "treated").to_numpy(int), table.y.to_numpy(float)
    truth, rows = new.true_uplift_treated.to_numpy(), []
    np.random.seed(0)  # noqa: NPY002 (causalml's DR learner draws its folds from the global state)
    is_observational = campaigns.design(make) == "observational"
    found = peers.all_thirteen(x[: len(y)], treated, y, x[len(y) :], is_observational)
    for peer, scores in found.items():
        regrets = [
            campaigns.regret(campaigns.follow(scores, *price), truth, *price)
            for price in campaigns.prices(truth).values()
        ]
        rows.append([*case, peer, np.sqrt(np.mean((scores - truth) ** 2)), *regrets])
    with STORED.open("a") as file:
        file.write(pd.DataFrame(rows).to_csv(header=False, index=False, float_format="%.5g"))


if __name__ == "__main__":
    if not STORED.exists():
        STORED.write_text(",".join([*KEY, "peer", "rmse", *campaigns.prices(np.ones(1))]) + "\n")
    done = set(pd.read_csv(STORED)[KEY].itertuples(index=False, name=None))
    on_every_core(measure, [case for case in cases() if case not in done])

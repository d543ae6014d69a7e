"""The default send list against the best of thirteen peers, on campaigns that nothing was tuned on.

python -m benchmarks.regret [peers|constant]

Regret is the profit that an oracle earns beyond a list's, on new customers. The best peer is the one
with the lowest mean over the seeds, for each campaign, size and measure.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks import campaigns, replay
from benchmarks.common import WORK, on_every_core, show
from benchmarks.peer_errors import KEY, STORED

SHARED = ["int_uplift__fitted", "int_uplift__predictions", "int_uplift__new_predictions"]


def build(make, **economics):
    """A contact costs 1, and the outcome's worth sets the price."""
    table, new = campaigns.draw(make, 1000, 99)
    folder = WORK / f"regret_{make.__name__}_{sum(economics.values())}"
    folder.mkdir(parents=True, exist_ok=True)
    new[:100].to_parquet(folder / "new.parquet")
    settings = replay.settings_for(
        table,
        design=campaigns.design(make),
        learners=["auto"],
        economics={"contact_cost": 1, **economics},
        score=folder / "new.parquet",
    )
    return replay.build(settings, folder, "+uplift__scored")


def load(built, table, new):
    built.put_source(table)
    built.put_source(new, "stg_uplift__new_loaded")
    built.stale -= {"uplift__checks"}


def picks(built, cost):
    built.set_value(1 / cost)
    scored = built.table("uplift__scored").astype({"unit_id": int}).sort_values("unit_id")
    return (scored.best_arm == "treated").to_numpy(), scored.uplift.to_numpy()


def measure(name):
    make, rows = campaigns.CAMPAIGNS[name], []
    free, limited = build(make), build(make, budget=campaigns.NEW_ROWS // 5)
    for size, seeds in campaigns.SEEDS.items():
        for seed in range(seeds):
            table, new = campaigns.draw(make, size, seed)
            load(free, table, new)
            load(limited, table, new)
            for model in SHARED:
                limited.put(model, free.table(model))
            truth, row = new.true_uplift_treated.to_numpy(), {}
            for situation, (cost, share) in campaigns.prices(truth).items():
                is_picked, scores = picks(free if share == 1 else limited, cost)
                row[situation] = campaigns.regret(is_picked, truth, cost, share)
            row["rmse"] = np.sqrt(np.mean((scores - truth) ** 2))
            rows.append(dict(zip(KEY, (name, size, seed), strict=True)) | row)
    return pd.DataFrame(rows)


def against_peers():
    ours = pd.concat(on_every_core(measure, campaigns.CAMPAIGNS)).drop(columns="seed")
    theirs = pd.read_csv(STORED).drop(columns="seed").groupby([*KEY[:2], "peer"]).mean()
    ours, best = ours.groupby(KEY[:2]).mean(), theirs.groupby(KEY[:2]).min()
    # A regret of 0, up to rounding, would decide a geometric mean. A peer's makes the ratio 1.
    is_perfect = best < 1e-12
    show("Our regret where a peer has none", ours[is_perfect].stack().dropna())
    ratios = (ours / best.mask(is_perfect)).fillna(1).clip(lower=0.25)
    ratios["regret"] = np.exp(np.log(ratios.drop(columns="rmse")).mean(axis=1))
    show("Ours over the best peer's", ratios.round(2))
    show("Geometric means", np.exp(np.log(ratios).groupby("campaign").mean()).round(2))
    show("Over all", [np.exp(np.log(ratios).mean()).round(2)])


def constant_loss(size):
    """The effect is 0.06. The loss is a share of what the right blanket policy is worth against the wrong one."""
    built, losses = build(campaigns.reminder, value=size), []
    for seed in range(10):
        load(built, *campaigns.draw(campaigns.reminder, size, seed))
        losses.append([1 - picks(built, 0.03)[0].mean(), picks(built, 0.12)[0].mean()])
    return pd.Series(np.mean(losses, axis=0), ["cost is half", "cost is double"], name=size)


def constant():
    show("Loss where the effect is constant", on_every_core(constant_loss, [3000, 10_000]))


if __name__ == "__main__":
    every = {"peers": against_peers, "constant": constant}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

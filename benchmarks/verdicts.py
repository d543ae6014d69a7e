"""The default verdict's false alarms and power, and the recommended policy's interval.

python -m benchmarks.verdicts [nulls|power|arms]

`power` needs an Rscript that has grf, named in RSCRIPT.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import campaigns, error_rates, peers, replay
from benchmarks.common import WORK, on_every_core, show
from benchmarks.error_rates import FEATURES, OUTCOMES, customers, signal
from upliftdb.simulate import feature_names

DEFAULT = {"learners": ["auto"], "test_split": None}
ARMS = [f"offer_{number}" for number in range(8)]
# grf's own recipe: each of five folds is ranked by a forest of the folds before it.
_SEQUENTIAL_RATE = """
    w <- w[, 1]; y <- y[, 1]; set.seed(1); fold <- sample(rep(1:5, length.out = length(y)))
    grow <- function(rows) grf::causal_forest(x[rows, ], y[rows], w[rows], W.hat = {propensity},
        num.trees = 500, num.threads = 1, ci.group.size = 1)
    scores <- grf::get_scores(grow(fold > 0))
    z <- sapply(2:5, function(k) {{
        priority <- predict(grow(fold < k), x[fold == k, ], num.threads = 1)$predictions
        rate <- grf::rank_average_treatment_effect.fit(scores[fold == k], priority)
        rate$estimate / rate$std.err
    }})
    cat(sum(z) / 2)
"""


def plain(rng):
    table = customers(rng, rng.random(2000) < 0.5)
    for name in OUTCOMES:
        rate = 0.8 * expit(signal(rng, table) - 1) + 0.05 * (table.arm == "treated")
        table[name] = 1 * (rng.random(len(table)) < rate)
    return table, {}


def observed(rng):
    table = customers(rng, np.zeros(2000, bool))
    is_treated = rng.random(len(table)) < expit(0.7 * table.a + 0.4 * (table.b > 0))
    for name in OUTCOMES:
        usual = signal(rng, table) + 0.3 * np.abs(table.a)
        table[name] = usual + 0.5 * is_treated + rng.normal(size=len(table))
    return table.assign(arm=np.where(is_treated, "treated", "control")), {"design": "observational"}


def households(rng):
    home = np.arange(2000) // 5
    table = customers(rng, (rng.random(400) < 0.5)[home]).assign(c=rng.normal(size=400)[home])
    for name in OUTCOMES:
        noise = 0.7 * rng.normal(size=400)[home] + rng.normal(size=len(table))
        table[name] = signal(rng, table) + 0.3 * (table.arm == "treated") + noise
    return table.assign(home=home), {"cluster": "home"}


def revenue(rng):
    table = customers(rng, rng.random(2000) < 0.8)
    for name in OUTCOMES:
        buys = rng.random(len(table)) < expit(0.7 * signal(rng, table) - 1.5)
        table[name] = buys * rng.lognormal(3, 1.2, len(table))
    return table, {}


def false_alarms(make):
    draws = [make(np.random.default_rng([11, seed])) for seed in range(10)]
    settings = DEFAULT | draws[0][1] | {"outcomes": OUTCOMES}
    tables = (table for table, _ in draws)
    studies = error_rates.replays(make.__name__, tables, "+uplift__verdict", **settings)
    p_values = pd.concat(built.table("uplift__verdict") for built in studies).p_value
    return pd.Series({"studies": len(p_values), "alarms": sum(p_values < 0.05)}, name=make.__name__)


def nulls():
    show("Constant effects", on_every_core(false_alarms, [plain, observed, households, revenue]))


def is_covered(built, table, cost):
    """Whether the recommended policy's interval holds the true profit of the study's own list."""
    listed = built.table("uplift__audience").astype({"unit_id": int}).sort_values("unit_id")
    truth = sum(
        (table[f"true_uplift_{arm}"].to_numpy() / cost - 1) @ (listed.best_arm == arm)
        for arm in set(listed.best_arm) - {"control"}
    )
    policy = built.table("uplift__policies").query("is_recommended").iloc[0]
    return policy.ci_lower - 1e-6 <= truth <= policy.ci_upper + 1e-6


def detections(name, rows=3000, seeds=6):
    make, found = campaigns.CAMPAIGNS[name], []
    settings = replay.settings_for(
        campaigns.draw(make, 1000, 99)[0],
        design=campaigns.design(make),
        learners=["auto"],
        economics={"contact_cost": 1},
    )
    select = "+uplift__verdict +uplift__policies +uplift__audience"
    default = replay.build(settings, WORK / f"power_{name}", select)
    single = replay.build(
        settings | {"test_split": 0.3}, WORK / f"split_{name}", "+uplift__verdict"
    )
    script = _SEQUENTIAL_RATE.format(propensity="NULL" if make is campaigns.visits else "mean(w)")
    for seed in range(seeds):
        larger, row = campaigns.draw(make, rows * 3 // 2, seed)[0], {}
        table = larger[:rows]
        for label, built, source in (
            ("default", default, table),
            ("one split, 1.5x", single, larger),
        ):
            built.put_source(source)
            built.stale -= {"uplift__checks", "uplift__curves"}
            row[label] = built.table("uplift__verdict").verdict[0] == "targeting_helps"
        matrices = {"x": peers.dense(table[feature_names(table)]), "w": table.arm == "treated"}
        with tempfile.TemporaryDirectory() as folder:
            row["grf"] = peers.in_r(script, Path(folder), y=table.y, **matrices)[0] > 1.645
        covered = []
        for cost, _ in campaigns.prices(table.true_uplift_treated).values():
            default.set_value(1 / cost)
            covered.append(is_covered(default, table, cost))
        found.append(row | {"policy covered": np.mean(covered)})
    return pd.DataFrame(found).mean().rename(name)


def power():
    table = pd.DataFrame(on_every_core(detections, campaigns.CAMPAIGNS))
    table.loc["mean"] = table.mean()
    show("Share of 6 studies of 3,000 rows in which targeting is found to help", table)


def eight_arms(rng, rows=1800):
    """Each offer is worth about what it costs."""
    table = customers(rng, np.zeros(rows, bool))
    effects, arm = np.append(0, rng.normal(1, 0.03, 8)), rng.integers(0, 9, rows)
    truths = {f"true_uplift_{name}": effect for name, effect in zip(ARMS, effects[1:], strict=True)}
    y = table.a + effects[arm] + rng.normal(size=rows)
    return table.assign(arm=np.array(["control", *ARMS])[arm], y=y, **truths)


def coverage(case):
    features, studies = case
    settings = replay.settings_for(
        eight_arms(np.random.default_rng(0)),
        features=features,
        learners=["auto"],
        economics={"contact_cost": 1},
    )
    select = "+uplift__policies +uplift__audience"
    built, covered = replay.build(settings, WORK / f"arms_{len(features)}", select), []
    for seed in range(studies):
        built.put_source(table := eight_arms(np.random.default_rng([12, seed])))
        built.stale -= {"uplift__checks"}
        covered.append(is_covered(built, table, 1))
    return {"features": len(features), "studies": studies, "covered": np.mean(covered)}


def arms():
    show("Eight arms near break-even", on_every_core(coverage, [(FEATURES, 20), ([], 200)]))


if __name__ == "__main__":
    every = {each.__name__: each for each in (nulls, power, arms)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

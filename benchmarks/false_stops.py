"""How often the checks stop a study that has nothing wrong with it. At most 1% should be.

python -m benchmarks.false_stops [STUDIES_OF_EACH_KIND]
"""

import sys
from collections import ChainMap, Counter
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks import replay
from benchmarks.common import WORK, on_every_core, show

FEATURES = ["age", "spend", "orders", "tier", "is_member"]


def customers(rng, rows):
    """A third are inactive, so that many rows are alike."""
    is_active = rng.random(rows) < 0.67
    return pd.DataFrame(
        {
            "age": np.where(rng.random(rows) < 0.05, np.nan, rng.integers(18, 80, rows)),
            "spend": rng.lognormal(3.5, 1, rows).round(2) * is_active,
            "orders": (1 + rng.poisson(2, rows)) * is_active,
            "tier": rng.choice(["a", "b", "c", "d"], rows, p=[0.6, 0.3, 0.09, 0.01]),
            "is_member": rng.integers(0, 2, rows),
            "store": pd.array([None] * rows, "string"),
            "region": rng.integers(0, 4, rows),
            "w": 1.0,
        }
    )


def campaign(rng, people, is_treated, strength=0.5, shift=0.0):
    """Whether each customer bought, and for how much."""
    rows = len(people)
    keenness = strength * (np.log1p(people.spend) - 2.5) + shift
    bought = rng.random(rows) < expit(-1.5 + keenness + 0.3 * is_treated * people.is_member)
    return people.assign(
        unit_id=np.arange(rows),
        arm=np.where(is_treated, "offer", "control"),
        y=1.0 * bought,
        revenue=bought * rng.lognormal(3 + 0.3 * keenness, 0.8).round(2),
    )


def simple(rng, rows=4000, treated=0.5, strength=0.5):
    return campaign(rng, customers(rng, rows), rng.random(rows) < treated, strength)


def clustered(rng, stores=30):
    store = np.repeat(np.arange(stores), rng.lognormal(4.5, 0.7, stores).astype(int) + 5)
    people = customers(rng, len(store)).assign(store=store.astype(str))
    people["age"] += rng.integers(0, 12, stores)[store]
    is_treated = rng.permutation(stores)[store] % 2 == 0
    return campaign(rng, people, is_treated, shift=rng.normal(0, 0.4, stores)[store])


def few_distinct_rows(rng):
    people = customers(rng, 4000).assign(age=40.0, orders=rng.integers(0, 2, 4000))
    people["spend"] = 50.0 * people.orders
    return campaign(rng, people, rng.random(4000) < 0.5).assign(revenue=lambda t: 20 * t.y)


def three_arms_with_attrition(rng):
    table = simple(rng, treated=2 / 3)
    table.loc[(table.arm == "offer") & (rng.random(len(table)) < 0.5), "arm"] = "call"
    table.loc[rng.random(len(table)) < 0.15, ["y", "revenue"]] = np.nan
    return table


def stratified(rng):
    people = customers(rng, 6000)
    people["age"] += 5 * people.region
    is_treated = rng.random(6000) < np.array([0.1, 0.3, 0.5, 0.8])[people.region]
    return campaign(rng, people, is_treated, shift=0.3 * people.region)


def down_sampled(rng):
    table = simple(rng, 15_000)
    table["w"] = np.where(table.y == 1, 1.0, np.where(table.arm == "control", 8.0, 4.0))
    return table[rng.random(len(table)) * table.w < 1]


def observed(rng):
    people = customers(rng, 4000)
    return campaign(rng, people, rng.random(4000) < expit(0.3 * np.log1p(people.spend) - 1))


STRATA = {"treatment": {"column": "arm", "control": "control", "strata": ["region"]}}
WHERE = {"where": "age >= 30"}
# Each study's settings, and the kinds of data that are run through it.
STUDIES = {
    "no id": (
        {"unit_id": []},
        {
            "small": lambda rng: simple(rng, 200),
            "huge": lambda rng: simple(rng, 200_000),
            "2% control": lambda rng: simple(rng, 10_000, treated=0.98),
            "strong covariates": lambda rng: simple(rng, strength=2.5),
            "few distinct rows": few_distinct_rows,
            "three arms, attrition": three_arms_with_attrition,
        },
    ),
    "id, where": (
        WHERE | {"cluster": "store"},
        {
            "small": lambda rng: simple(rng, 300),
            "5% treated": lambda rng: simple(rng, treated=0.05),
            "30 stores": clustered,
            "12 stores": lambda rng: clustered(rng, 12),
        },
    ),
    "strata, where": (STRATA | WHERE | {"unit_id": []}, {"four regions": stratified}),
    "weights, where": (WHERE | {"weight": "w"}, {"down-sampled": down_sampled}),
    "observational, where": (
        WHERE | {"design": "observational", "unit_id": []},
        {"confounded": observed},
    ),
}


def count_stops(studies, name):
    settings, kinds = STUDIES[name]
    position, results = list(STUDIES).index(name), {}
    first = simple(np.random.default_rng(0))
    usual = replay.settings_for(first, features=FEATURES, outcomes=["y", "revenue"])
    built = replay.build(usual | settings, WORK / f"false_stops_{position}", "+uplift__checks")
    for kind, make in kinds.items():
        runs = max(studies // 5, 1) if kind == "huge" else studies
        stops = []
        for seed in range(runs):
            built.put_source(make(np.random.default_rng([position, len(results), seed])))
            stops.append(set(built.table("uplift__checks").query("status == 'fail'").check_name))
        by_check = Counter(check for checks in stops for check in checks)
        results[f"{name}: {kind}"] = {
            "studies": runs,
            "stopped": sum(map(bool, stops)),
            "by": ", ".join(f"{check} {n}" for check, n in by_check.items()),
        }
    return results


def main(studies=35):
    results = dict(ChainMap(*on_every_core(partial(count_stops, studies), STUDIES)))
    table = pd.DataFrame.from_dict(results, orient="index")
    show("Clean studies that a check stopped", table)
    print(f"{table.stopped.sum()} of {table.studies.sum()} were stopped.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

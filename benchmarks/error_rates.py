"""How often intervals and verdicts err on marketing data, through the project's own SQL.

python -m benchmarks.error_rates [KIND ...]

Every effect is the same for all customers, so each `targeting_helps` is a false alarm. To save
time, ten independent outcomes share each assignment, and `t` is judged on a single split.
"""

import os
import sys
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import replay
from benchmarks.common import WORK, on_every_core, show

STUDIES = int(os.environ.get("UPLIFT_STUDIES", 400))
OUTCOMES = [f"y{number}" for number in range(10)]
FEATURES = ["a", "b", "c"]
QUICK = {"learners": ["t"], "test_split": 0.3}
TREATMENT = {"column": "arm", "control": "control"}


def customers(rng, treated):
    table = pd.DataFrame(rng.normal(size=(len(treated), 3)), columns=FEATURES)
    return table.assign(unit_id=table.index, arm=np.where(treated, "treated", "control"))


def signal(rng, table):
    """A standard normal mix of the features, which is another one for each outcome."""
    mix = rng.normal(size=3)
    return table[FEATURES].to_numpy() @ mix / np.linalg.norm(mix)


def skewed_revenue(control_share, rng):
    """Three in a hundred buy, and the features tell who."""
    table = customers(rng, rng.random(20_000) >= control_share)
    for name in OUTCOMES:
        buys = rng.random(len(table)) < 0.025 * np.exp(0.6 * signal(rng, table))
        table[name] = buys * rng.lognormal(3, 1.2, len(table))
    return table, 0.0, {}


def stores(count, rng):
    sizes = np.maximum(rng.lognormal(4.5, 1, count).astype(int), 5)
    store = np.repeat(np.arange(count), sizes)
    table = customers(rng, rng.permutation(count)[store] % 2 == 1)
    table["c"] = rng.normal(size=count)[store]
    for name in OUTCOMES:
        noise = 0.35 * rng.normal(size=count)[store] + rng.normal(size=len(table))
        table[name] = 0.2 * signal(rng, table) + 0.3 * (table.arm == "treated") + noise
    return table.assign(store=store), 0.3, {"cluster": "store"}


def ramp_up(rng):
    week = rng.integers(0, 4, 5000)
    treated = rng.random(len(week)) < np.array([0.1, 0.2, 0.5, 0.8])[week]
    table = customers(rng, treated)
    for name in OUTCOMES:
        rate = 0.1 + 0.1 * week + 0.1 * (signal(rng, table) > 0) + 0.05 * treated
        table[name] = 1 * (rng.random(len(week)) < rate)
    return table.assign(week=week), 0.05, {"treatment": TREATMENT | {"strata": ["week"]}}


def extract(rng):
    """Every active customer is kept, and one in eight of the rest."""
    is_active = rng.random(16_000) < 0.2
    is_active = is_active[is_active | (rng.random(len(is_active)) < 1 / 8)]
    treated = rng.random(len(is_active)) < 0.6
    table = customers(rng, treated)
    for name in OUTCOMES:
        rate = 0.1 + 0.4 * is_active + 0.1 * (signal(rng, table) > 0) + 0.05 * treated
        table[name] = 1 * (rng.random(len(table)) < rate)
    return table.assign(stands_for=np.where(is_active, 1, 8)), 0.05, {"weight": "stands_for"}


KINDS = {
    "revenue_2": partial(skewed_revenue, 0.02),
    "revenue_5": partial(skewed_revenue, 0.05),
    "revenue_50": partial(skewed_revenue, 0.5),
    "stores_30": partial(stores, 30),
    "stores_40": partial(stores, 40),
    "strata": ramp_up,
    "weights": extract,
}


def replays(name, tables, select, **settings):
    """The built study on each table in turn. Its checks have a benchmark of their own."""
    built = None
    for table in tables:
        if built is None:
            study = replay.settings_for(table, features=FEATURES, **(QUICK | settings))
            built = replay.build(study, WORK / name, select)
        built.put_source(table)
        built.stale -= {
            "uplift__checks",
            "uplift__curves",
            "int_uplift__band_counts",
            "int_uplift__input_findings",
        }
        yield built


def rates(rows, truth):
    rows = rows[rows.ci_lower.notna()]
    above, below = (rows.ci_lower > truth).mean(), (rows.ci_upper < truth).mean()
    return {"n": len(rows), "too high": above, "too low": below, "covered": 1 - above - below}


def error_rates(name):
    draws = [KINDS[name](np.random.default_rng([7, seed])) for seed in range(STUDIES // 10)]
    _, truth, more = draws[0]
    found = {"naive": [], "effects": [], "verdict": []}
    select = "+uplift__effects +uplift__verdict"
    for built in replays(name, (draw[0] for draw in draws), select, outcomes=OUTCOMES, **more):
        for table, rows in found.items():
            rows.append(built.table(f"uplift__{table}"))
    naive, effects, verdicts = map(pd.concat, found.values())
    summary = {
        "headline": rates(effects.query("is_headline and estimand == 'ate'"), truth),
        "qini": rates(verdicts, 0) | {"p under 5%": (verdicts.p_value.dropna() < 0.05).mean()},
    }
    # Under strata the plain difference is confounded, and is not the headline.
    summary |= {} if name == "strata" else {"naive": rates(naive, truth)}
    show(name, pd.DataFrame(summary).T)


def twelve_verdicts():
    """Each of 20 fitted studies gets new test outcomes, again and again."""

    def table(seed):
        rng = np.random.default_rng([8, seed])
        rows = customers(rng, np.zeros(2000, bool))
        rows["arm"] = rng.choice(["control", "mail", "call", "coupon"], len(rows))
        return rows.assign(**{name: rows.a + rng.normal(size=len(rows)) for name in OUTCOMES[:4]})

    verdicts, rng = [], np.random.default_rng(9)
    studies = replays("twelve", map(table, range(20)), "+uplift__verdict", outcomes=OUTCOMES[:4])
    for built in studies:
        rows = built.table("int_uplift__predictions")
        a = built.table("stg_uplift__source").a.to_numpy()[rows.row_id - 1]
        for _ in range(STUDIES // 20):
            noise = rng.normal(size=(2000, 4))[rows.row_id - 1, rows.outcome_id]
            built.put("int_uplift__predictions", rows.assign(y=a + noise))
            built.stale -= {"uplift__curves"}
            verdicts.append(built.table("uplift__verdict"))
    shares = {
        "any p under 5%": np.mean([(rows.p_value < 0.05).any() for rows in verdicts]),
        "any targeting_helps": np.mean(["targeting_helps" in set(v.verdict) for v in verdicts]),
    }
    show(f"Three arms by four outcomes, {STUDIES} studies", [shares])


def measure(kind):
    twelve_verdicts() if kind == "twelve" else error_rates(kind)


if __name__ == "__main__":
    on_every_core(measure, sys.argv[1:] or ["twelve", *KINDS])

"""The files and studies that benchmarks.scale times. Each file is written once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import yaml
from scipy.special import expit

from benchmarks.common import WORK


def write_study(name, source, features, **settings):
    own = {"name": name, "source": str(source.resolve()), "features": features, "outcomes": ["y"]}
    own["treatment"] = {"column": "arm", "control": "control"}
    file = WORK.resolve() / f"{name}.yml"
    file.write_text(yaml.safe_dump(own | settings))
    return file


def _subscribers(first, rows):
    """Fifteen features of mixed kinds, and an offer that works best on those who have lapsed."""
    rng = np.random.default_rng([2027, first])
    table = pd.DataFrame(
        {
            "tenure": rng.integers(1, 120, rows),
            "idle_days": rng.exponential(30, rows).round(),
            "visits": rng.poisson(6, rows),
            "tickets": rng.poisson(0.4, rows),
            "spend": rng.lognormal(3.5, 1, rows).round(2),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 80, rows)),
            "has_app": rng.integers(0, 2, rows),
            "plan": rng.choice(["basic", "plus", "family"], rows, p=[0.6, 0.3, 0.1]),
            "region": rng.choice(["north", "south", "east", "west"], rows),
            **{f"taste_{at}": rng.standard_normal(rows).round(3) for at in range(6)},
        }
    )
    is_treated = rng.random(rows) < 0.5
    level = -2 + 0.08 * table.visits - 0.01 * table.idle_days + 0.4 * np.tanh(table.taste_0)
    level += 0.3 * table.has_app * (table.plan == "plus") + 0.1 * np.log(table.spend / 30)
    effect = 0.1 + 0.5 * (table.idle_days > 35) + 0.15 * table.taste_1
    return table.assign(
        id=first + np.arange(rows),
        arm=np.where(is_treated, "treated", "control"),
        y=1 * (rng.random(rows) < expit(level + is_treated * effect)),
    )


def subscribers(rows, name="default", **settings):
    file = WORK / f"subscribers_{rows}.csv"
    WORK.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        with file.open("wb") as stream:
            for first in range(0, rows, 1_000_000):
                part = pa.Table.from_pandas(_subscribers(first, min(1_000_000, rows - first)))
                options = pyarrow.csv.WriteOptions(include_header=first == 0)
                pyarrow.csv.write_csv(part, stream, options)
    features = list(_subscribers(0, 1))[:15]
    return write_study(f"{name}_{rows}", file, features, unit_id="id", **settings)


def wide():
    rng, rows, file = np.random.default_rng(0), 200_000, WORK / "wide.parquet"
    table = pd.DataFrame(rng.standard_normal((rows, 190)).round(3)).add_prefix("x")
    table = table.assign(**{f"c{i}": rng.choice(list("abcdefgh"), rows) for i in range(10)})
    features, arm = list(table), rng.integers(0, 5, rows)
    chance = expit(-1.5 + table.x0 + 0.1 * arm * (table.x1 > 0))
    visit = rng.random(rows) < chance
    bought = visit & (rng.random(rows) < 0.3)
    labels = np.array(["control", "a", "b", "c", "d"])[arm]
    WORK.mkdir(parents=True, exist_ok=True)
    table.assign(
        arm=labels, visit=visit, bought=bought, spend=bought * rng.lognormal(3, 1, rows)
    ).to_parquet(file)
    return write_study("wide", file, features, outcomes=["visit", "bought", "spend"])


def many_outcomes():
    rng, rows, file = np.random.default_rng(0), 100_000, WORK / "outcomes.csv"
    table = pd.DataFrame(rng.poisson(0.5, (rows, 50))).add_prefix("metric_")
    WORK.mkdir(parents=True, exist_ok=True)
    table.assign(arm=rng.choice(["control", "treated"], rows)).to_csv(file, index=False)
    return write_study("many_outcomes", file, [], outcomes=list(table))

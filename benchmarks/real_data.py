"""Public data over ten seeds, with default settings.

python -m benchmarks.real_data [hillstrom|cps|starbucks]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks import replay
from benchmarks.common import DATA, WORK, show

SEEDS = range(1, 11)


def seeded(name, settings, select):
    for_seed, last = replay.build({"name": name} | settings, WORK / name, select), 42
    for seed in SEEDS:
        for_seed.set_seed(last, seed)
        last = seed
        yield for_seed


def hillstrom():
    settings = {
        "source": DATA / "hillstrom.csv",
        "treatment": {"column": "segment", "control": "No E-Mail"},
        "outcomes": ["visit"],
        "features": [
            "recency",
            "history_segment",
            "history",
            "mens",
            "womens",
            "newbie",
            "zip_code",
            "channel",
        ],
        "learners": ["auto", "t", "response"],
    }
    qinis, verdicts = [], []
    for built in seeded("hillstrom", settings, "+uplift__verdict +uplift__metrics"):
        qinis.append(built.table("uplift__metrics").query("metric == 'qini'"))
        verdicts.append(built.table("uplift__verdict"))
    table = pd.concat(qinis).pivot_table("value", "arm", "learner")
    helps = pd.concat(verdicts).assign(helps=lambda rows: rows.verdict == "targeting_helps")
    show("Hillstrom visits: mean test-set Qini", table.join(helps.groupby("arm").helps.sum()))


def cps():
    derive = {"none74": "re74 = 0", "none75": "re75 = 0"}
    plain = ["age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75"]
    for title, more in {"its own columns": {}, "zero-earnings flags added": derive}.items():
        settings = {
            "source": DATA / "lalonde_cps.csv",
            "design": "observational",
            "treatment": {"column": "treat", "control": 0},
            "outcomes": ["re78"],
            "features": [*plain, *more],
            "derive": more,
            # The average effects rest on the shared models, whatever the learners.
            "learners": ["t"],
        }
        builds = seeded("cps", settings, "+uplift__effects")
        found = pd.concat(built.table("uplift__effects").query("is_headline") for built in builds)
        att = found.estimate[found.estimand == "att"]
        summary = {
            "lowest ATT": att.min(),
            "highest ATT": att.max(),
            "within 671 of 1,794": (abs(att - 1794) < 671).sum(),
            "ATE or ATC reported": found.estimate[found.estimand != "att"].count(),
        }
        show(f"LaLonde CPS, {title}", [summary])


def starbucks():
    settings = {
        "source": DATA / "starbucks_train.csv",
        "score": DATA / "starbucks_test.csv",
        "unit_id": "ID",
        "treatment": {"column": "Promotion", "control": "No"},
        "outcomes": ["purchase"],
        "features": [f"V{number}" for number in range(1, 8)],
        "economics": {"value": 10, "contact_cost": 0.15},
    }
    test, rows = pd.read_csv(DATA / "starbucks_test.csv", dtype={"ID": str}), []
    for built in seeded("starbucks", settings, "+uplift__scored"):
        chosen = test[
            test.ID.isin(built.table("uplift__scored").query("best_arm == 'Yes'").unit_id)
        ]
        revenue = np.where(
            chosen.Promotion == "Yes", 10 * chosen.purchase - 0.15, -10 * chosen.purchase
        )
        policy = built.table("int_uplift__recommendation").policy[0]
        rows.append(
            {
                "policy": policy,
                "chosen": len(chosen),
                "revenue": revenue.sum(),
                "se": np.hypot.reduce(revenue, initial=0),
            }
        )
    table = pd.DataFrame(rows, SEEDS).astype({"chosen": float})
    table.loc["mean"] = table.mean(numeric_only=True)
    show("Starbucks: net incremental revenue on the test file", table)


if __name__ == "__main__":
    every = {each.__name__: each for each in (hillstrom, cps, starbucks)}
    for name in sys.argv[1:] or every:
        every[name]()

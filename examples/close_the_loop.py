"""Train, send, and analyse the sent list as the next study, on simulated customers.

python examples/close_the_loop.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import upliftdb

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "build/loop")
rng = np.random.default_rng(0)


def customers(count):
    return pd.DataFrame(
        {"id": range(count), "lapsed": rng.random(count) < 0.4, "age": rng.integers(18, 80, count)}
    )


def purchases(table, got_coupon):
    """The truth that the analysis does not see: a coupon works on lapsed customers only."""
    return rng.random(len(table)) < 0.1 + 0.15 * got_coupon * table.lapsed


# 1. Learn from an experiment.
pilot = customers(20_000).assign(offer=rng.choice(["none", "coupon"], 20_000))
study = {
    "name": "pilot",
    "source": pilot.assign(bought=purchases(pilot, pilot.offer == "coupon")),
    "unit_id": "id",
    "treatment": {"column": "offer", "control": "none"},
    "outcomes": ["bought"],
    "features": ["lapsed", "age"],
    "learners": ["auto"],
    "economics": {"value": 20, "contact_cost": 1},
    "audience": {"control_share": 0.2, "salt": "spring"},
}
upliftdb.run(study, folder / "pilot")

# 2. Score next month's customers, and send each one's send_arm.
spring = customers(30_000)
spring.to_csv(folder / "spring.csv", index=False)
upliftdb.score(study, folder / "spring.csv", folder / "sent.csv", folder / "pilot")
sent = spring.merge(pd.read_csv(folder / "sent.csv"), left_on="id", right_on="unit_id")

# 3. The sent list with its outcomes is an experiment, among those who could have got either arm.
treatment = {
    "column": "send_arm",
    "control": "none",
    "assignment_probability": "assignment_probability",
}
outcomes = sent.assign(bought=purchases(sent, sent.send_arm == "coupon"))
results = upliftdb.run(
    study | {"name": "spring", "source": outcomes, "treatment": treatment}, folder / "spring"
)

realised = results.table("effects").query("is_headline and estimand == 'ate'").iloc[0]
print(f"Promised uplift: {sent.uplift[sent.best_arm == 'coupon'].mean():.4f}")
print(
    f"Realised uplift: {realised.estimate:.4f} ({realised.ci_lower:.4f} to {realised.ci_upper:.4f})"
)

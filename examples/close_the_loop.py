"""Train, send a list, check it, and train again on both rounds, with simulated customers.

python examples/close_the_loop.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import upliftdb

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "build/loop")
rng = np.random.default_rng(0)


def customers(ids):
    return pd.DataFrame(
        {"id": ids, "lapsed": rng.random(len(ids)) < 0.4, "age": rng.integers(18, 80, len(ids))}
    )


def purchases(table, got_coupon):
    """The truth that the analysis does not see: a coupon works on lapsed customers only."""
    return rng.random(len(table)) < 0.1 + 0.15 * got_coupon * table.lapsed


# 1. Learn from an experiment.
pilot = customers(range(10_000)).assign(offer=rng.choice(["none", "coupon"], 10_000))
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
upliftdb.run(study, folder)

# 2. Score next month's customers, and send each one's send_arm.
spring = customers(range(10_000, 30_000))
sent = upliftdb.score(study, spring, out=folder).join(spring[["lapsed", "age"]])

# 3. When the outcomes are in, compare the promise with what happened.
sent["bought"] = purchases(sent, sent.send_arm == "coupon")
sent.to_csv(folder / "sent.csv", index=False)
(row,) = upliftdb.evaluate(study, folder / "sent.csv", folder).itertuples()
print(f"{row.status}: promised {row.promised_uplift:.3f}, measured {row.realised_uplift:.3f}")

# 4. Train one model on the pilot and the list together.
print(upliftdb.run(study | {"rounds": folder / "sent.csv"}, folder).summary())

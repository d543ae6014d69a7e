"""What an analyst would write to score a file with causalml's X-learner.

python -m benchmarks.peer_score fit TRAINING MODEL | score ROWS MODEL OUT
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from causalml.inference.meta import BaseXRegressor
from lightgbm import LGBMRegressor

action, source, stored, *out = sys.argv[1:]
table = (
    pd.read_csv(source, engine="pyarrow") if source.endswith(".csv") else pd.read_parquet(source)
)
features = table.drop(columns=["unit_id", "arm", "y"], errors="ignore")
for name in features.select_dtypes(exclude="number"):
    features[name] = features[name].astype("category").cat.codes
x, half = features.to_numpy(float), np.full(len(table), 0.5)
if action == "fit":
    trees = LGBMRegressor(n_estimators=200, max_depth=4, learning_rate=0.05, verbose=-1)
    model = BaseXRegressor(trees)
    model.fit(x, treatment=1 * (table.arm != "control").to_numpy(), y=table.y.to_numpy(), p=half)
    Path(stored).write_bytes(pickle.dumps(model))
else:
    uplift = pickle.loads(Path(stored).read_bytes()).predict(x, p=half)[:, 0]
    scored = pd.DataFrame({"unit_id": table.unit_id, "uplift": uplift, "send": 20 * uplift > 0.8})
    scored.to_csv(out[0], index=False) if out[0].endswith(".csv") else scored.to_parquet(out[0])

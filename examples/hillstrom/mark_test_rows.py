"""Add the published walk-through's test set to the Hillstrom data, as the column is_test.

python mark_test_rows.py HILLSTROM.csv OUT.csv
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.model_selection import train_test_split

source, target = map(Path, sys.argv[1:])
table = pd.read_csv(source)
pair = table[table.segment != "Womens E-Mail"]
treated = (pair.segment == "Mens E-Mail").astype(int)
_, test = train_test_split(pair.index, test_size=0.3, random_state=42, stratify=treated)
target.parent.mkdir(parents=True, exist_ok=True)
table.assign(is_test=table.index.isin(test)).to_csv(target, index=False)

"""Make the stored results that test_formats.py opens. Run it with the release of that format:

python tests/formats/make.py tests/formats/1
"""

import contextlib
import sys
import tempfile
import zipfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import yaml

import upliftdb

COMMON = {
    "source": "campaign.csv",
    "unit_id": "id",
    "treatment": {"column": "offer", "control": "none"},
    "features": ["age", "channel", "joined", "score"],
    "forest": {"n_estimators": 10},
}
STUDIES = {
    "experiment": {
        "outcomes": ["bought", "spend"],
        "economics": {"value": 20, "contact_cost": {"coupon": 1.5, "call": 3}},
    },
    "observational": {
        "design": "observational",
        "outcomes": ["spend"],
        "learners": ["auto", "tree"],
        "economics": {"contact_cost": 4},
    },
}


def customers(rng, rows):
    age = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(20, 80, rows))
    joined = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D")
    return pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(rows)],
            "age": age,
            "channel": rng.choice(["app", "web", "shop", None], rows, p=[0.4, 0.3, 0.2, 0.1]),
            "joined": joined.date,
            "score": rng.normal(size=rows).round(3),
        }
    )


def campaign(rng, name):
    table = customers(rng, 2400)
    if name == "experiment":
        offer = rng.choice(["none", "coupon", "call"], len(table))
    else:
        chance = 1 / (1 + np.exp(-0.7 * table.score))
        offer = np.where(rng.random(len(table)) < chance, "coupon", "none")
    lift = (offer == "coupon") * (table.channel == "app") + (offer == "call") * (table.age > 50)
    bought = rng.random(len(table)) < 0.15 + 0.1 * (table.score > 0) + 0.45 * lift
    spend = (bought * rng.gamma(4, 8, len(table))).round(2)
    return table.assign(offer=offer, bought=1 * bought, spend=spend)


def forget_folder():
    """Make the source's recorded path relative. A fresh file keeps no trace of the old text."""
    Path("results.duckdb").rename("first.duckdb")
    with duckdb.connect("first.duckdb") as database:
        recorded = database.sql(
            "select schema_name, table_name, column_name from duckdb_columns() "
            "where column_name in ('settings', 'plan') and database_name = 'first'"
        )
        for schema, table, column in recorded.fetchall():
            database.execute(
                f"update {schema}.{table} set {column} = replace({column}, ?, '')",
                [f"{Path.cwd()}/"],
            )
        database.execute("attach 'results.duckdb' (storage_version 'v1.0.0')")
        database.execute("copy from database first to results")


def make(name, archive):
    rng, settings = np.random.default_rng(1), {"name": name} | COMMON | STUDIES[name]
    campaign(rng, name).to_csv("campaign.csv", index=False)
    customers(rng, 300).to_csv("new.csv", index=False)
    Path("study.yml").write_text(yaml.safe_dump(settings))
    # Two runs make a history.
    for _ in range(2):
        upliftdb.run("study.yml", ".")
    forget_folder()
    upliftdb.score("study.yml", "new.csv", "scored.parquet", ".", salt="kept")
    files = ["study.yml", "campaign.csv", "new.csv", "results.duckdb", "scored.parquet"]
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_LZMA) as kept:
        for file in files:
            kept.write(file)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir(exist_ok=True)
    for study in STUDIES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            make(study, target / f"{study}.zip")

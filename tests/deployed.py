"""A study with everything that an exported query can get wrong, and the rows that it scores."""

import re

import numpy as np
import pandas as pd
import yaml

import upliftdb
from studies import study

ARMS = ["none", "it's 20% {{ off }}", "a\\b ${call}"]
FEATURES = ["Last Order", "order", 'a"b', "経路", "member", "store", "ratio", "visits"]
SALT = "May's"


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    days = pd.to_timedelta(rng.integers(0, 300, rows), "D")
    return pd.DataFrame(
        {
            "id": np.arange(rows) + 1000,
            "Last Order": (pd.Timestamp("2024-01-01") + days).date,
            "order": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(0, 100, rows)),
            'a"b': rng.normal(size=rows),
            "経路": rng.choice(["アプリ", "it's -- {% x %}", "Web", "back\\slash", None], rows),
            "member": rng.random(rows) < 0.4,
            "store": rng.integers(1, 9, rows),
            "visits": rng.integers(0, 9, rows),
            "Spend": rng.integers(1, 50, rows),
            "opted_out": rng.random(rows) < 0.05,
        }
    )


def write_study(folder, **more):
    table, rng = customers(4000, 0), np.random.default_rng(1)
    arm = rng.choice(ARMS, len(table))
    is_late = pd.to_datetime(table["Last Order"]) > "2024-07-01"
    first = 0.3 * (table["経路"] == "アプリ") + 0.2 * is_late + 0.1 * (table.store == 3)
    second = 0.3 * ~(table.order < 50) + 0.08 * table['a"b'] + 0.1 * table.member
    chance = 0.15 + (arm == ARMS[1]) * first + (arm == ARMS[2]) * second + table.Spend / 500
    table.assign(arm=arm, y=1 * (rng.random(len(table)) < chance)).to_parquet(folder / "a.parquet")
    settings = study(
        "a.parquet",
        "arm",
        ARMS[0],
        ["y"],
        FEATURES,
        unit_id="id",
        derive={"ratio": "Spend / (VISITS + 1)"},
        categorical=["store"],
        learners=["auto"],
        test_split=0.2,
        economics={"value": 30, "contact_cost": 4, "incentive": {"amount": 4, "per": "y"}},
        audience={"eligible": "not opted_out", "explore_share": 0.05},
    )
    (folder / "study.yml").write_text(yaml.safe_dump(settings | more))
    return folder / "study.yml"


def new_rows(results):
    """With unseen levels, rare and common, wild values, and every threshold of one feature."""
    rows = customers(1500, 2)
    rows.loc[:4, "経路"] = "post"
    rows.loc[5:99, "store"] = 99
    rows.loc[100:120, "経路"] = " WEB "
    rows.loc[121:125, "visits"] = 500
    rows.loc[126:130, 'a"b'] = np.nan
    query = upliftdb.sql(results.folder / "study.yml", "duckdb", "customers", results.folder)
    limits = sorted({float(text) for text in re.findall(r"v2 <= (\S+)", query)})
    assert len(limits) > 10
    rows.loc[200 : 199 + len(limits), 'a"b'] = limits
    return rows


def exported(results, dialect, **options):
    file = results.folder / "study.yml"
    return upliftdb.sql(file, dialect, "customers", results.folder, salt=SALT, **options)


def assert_same_list(found, scored):
    assert {"unit_id", "best_arm", "expected_profit", "send_arm"} <= set(found)
    found, scored = (rows.set_index("unit_id").sort_index() for rows in (found, scored))
    numbers = dict.fromkeys(scored[list(found)].select_dtypes("number"), float)
    pd.testing.assert_frame_equal(
        found.astype(numbers), scored[list(found)], rtol=0, atol=1e-9, check_dtype=False
    )

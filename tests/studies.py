"""The studies that several test modules share."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.replay import settings_for

ROOT = Path(__file__).parents[1]


def uplift(*words, **options):
    command = [sys.executable, "-m", "upliftdb", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def study(source, column, control, outcomes, features=(), **more):
    treatment = {"column": column, "control": control} | more.pop("treatment", {})
    settings = {"name": "test", "source": source, "treatment": treatment, "outcomes": outcomes}
    return settings | {"features": list(features)} | more


def lalonde(file):
    features = ["age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75"]
    derive = {"none74": "re74 = 0", "none75": "re75 = 0"}
    return study(
        file,
        "treat",
        0,
        [{"column": "re78", "measured_in": "USD"}],
        [*features, *derive],
        derive=derive,
        design="observational",
    )


def cookie_cats(data):
    outcomes = ["retention_1", "retention_7", "sum_gamerounds"]
    return study(data / "cookie_cats.csv", "version", "gate_30", outcomes, unit_id="userid")


def plain_table(rows=2000, seed=0, treated=0.6):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"unit_id": np.arange(rows), "a": rng.normal(size=rows), "b": rng.normal(size=rows)}
    )
    is_treated = rng.random(rows) < treated
    return table.assign(
        kind=rng.choice(list("abcd"), rows),
        arm=np.where(is_treated, "treated", "control"),
        y=1.0 * (rng.random(rows) < 0.3 + 0.3 * is_treated * (table.a > 0)),
        cluster=pd.array([None] * rows, "string"),
    )


def plain():
    return settings_for(plain_table(), learners=["auto", "t", "forest", "response"])


CHURN_ARMS = {"なし": 0.0, "クーポン": 1.0, "<script>電話": 4.0}


def churn_table(rows=9000, seed=0):
    """The coupon keeps those on the app, and the call those over 50."""
    rng = np.random.default_rng(seed)
    household = np.arange(rows) // 2
    arm = rng.choice(list(CHURN_ARMS), rows // 2, p=[0.4, 0.3, 0.3])[household]
    channel = rng.choice(["アプリ", "<script>alert(1)</script>", "it's {{ x }}", "NA"], rows)
    age = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(20, 80, rows))
    saved = 0.3 * (arm == "クーポン") * (channel == "アプリ") + 0.3 * (arm == "<script>電話") * (
        age > 50
    )
    churned = rng.random(rows) < 0.45 - saved
    table = pd.DataFrame(
        {
            "顧客ID": [
                "=1+1",
                "007",
                "#1",
                "12345678901234567890",
                *(f"c{i}" for i in range(4, rows)),
            ],
            "世帯": household,
            "施策": arm,
            "経路": channel,
            "年齢": age,
            'a"b': rng.normal(size=rows).round(4),
            "{{ x }}": rng.choice(["yes", "no"], rows),
            "order": (
                pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), "D")
            ).date,
            "国": np.where(np.arange(rows) % 100 == 99, "US", "JP"),
            "risk": rng.random(rows).round(2),
            "状態": np.where(churned, "解約", "継続"),
            "購入金額": np.where(
                rng.random(rows) < 0.05, np.nan, ~churned * rng.gamma(2, 10, rows).round(2)
            ),
        }
    )
    table.loc[20:24, "施策"] = None
    return table


def write_churn(folder):
    churn_table().to_csv(folder / "churn.csv", index=False, encoding="cp932")
    settings = study(
        "churn.csv",
        "施策",
        "なし",
        [{"column": "状態", "positive": "解約", "goal": "decrease"}, "購入金額"],
        ["経路", "年齢", 'a"b', "{{ x }}", "order"],
        name="解約防止",
        unit_id="顧客ID",
        cluster="世帯",
        where="\"国\" = 'JP'",
        keep=["国"],
        baselines=["risk"],
        learners=["auto", "tree", "response"],
        economics={"value": 50, "contact_cost": dict(list(CHURN_ARMS.items())[1:]), "budget": 9000},
        audience={"control_share": 0.2, "explore_share": 0.06},
    )
    (folder / "study.yml").write_text(
        yaml.safe_dump(settings, allow_unicode=True), encoding="utf-8"
    )
    return folder / "study.yml"

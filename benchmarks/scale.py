"""Whole studies with default settings: seconds, peak memory and time by step.

python -m benchmarks.scale [interfaces|hillstrom|million|criteo|wide]
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import yaml
from scipy.special import expit

from benchmarks.common import DATA, WORK, measured, show
from upliftdb import Results
from upliftdb.simulate import simulate

BIN = Path(sys.executable).parent


def write_study(name, source, **settings):
    WORK.mkdir(parents=True, exist_ok=True)
    treatment = {"column": "arm", "control": "control", "arms": ["treated"]}
    defaults = {
        "name": name,
        "source": str(source.resolve()),
        "treatment": treatment,
        "outcomes": ["y"],
    }
    file = WORK.resolve() / f"{name}.yml"
    file.write_text(yaml.safe_dump(defaults | settings))
    return file


def ads_study(rows):
    features, file = [f"x{i}" for i in range(12)], WORK / f"ads_{rows}.csv"
    WORK.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        with file.open("wb") as stream:
            for start in range(0, rows, 1_000_000):
                part = simulate("ads", min(1_000_000, rows - start), start)
                part = part.assign(unit_id=part.unit_id + start)[["unit_id", *features, "arm", "y"]]
                options = pyarrow.csv.WriteOptions(include_header=start == 0)
                pyarrow.csv.write_csv(
                    pa.Table.from_pandas(part, preserve_index=False), stream, options
                )
    return write_study(f"ads_{rows}", file, unit_id="unit_id", features=features)


def run(study):
    out = WORK / study.stem
    seconds, peak = measured(BIN / "uplift", "run", study, "--out", out)
    timings = Results(out).table("timings")
    steps = timings.groupby("step", sort=False).seconds.sum().to_dict()
    show(
        f"{study.stem}: slowest models",
        timings.nlargest(14, "seconds").set_index("model")[["seconds"]],
    )
    return (
        {"seconds": seconds, "peak MB": peak}
        | steps
        | {"start and publish": seconds - sum(steps.values())}
    )


def against_peer(study):
    out = WORK / f"{study.stem}_peer"
    seconds, peak = measured(sys.executable, "-m", "benchmarks.peer_study", study, out)
    peer = {"seconds": seconds, "peak MB": peak}
    table = pd.DataFrame({"upliftdb": run(study), "pandas and causalml": peer}).T
    show(study.stem, table.assign(ratio=table.seconds / table.seconds["upliftdb"]))


def hillstrom():
    treatment = {"column": "segment", "control": "No E-Mail", "arms": ["Mens E-Mail"]}
    features = ["recency", "history", "mens", "womens", "newbie", "zip_code", "channel"]
    study = write_study(
        "hillstrom",
        DATA / "hillstrom.csv",
        treatment=treatment,
        outcomes=["visit"],
        features=features,
    )
    against_peer(study)


def million():
    against_peer(ads_study(1_000_000))


def criteo():
    show(
        "ads, 12 features",
        pd.DataFrame({rows: run(ads_study(rows)) for rows in (1_400_000, 14_000_000)}).T,
    )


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
    treatment = {"column": "arm", "control": "control"}
    study = write_study(
        "wide", file, treatment=treatment, features=features, outcomes=["visit", "bought", "spend"]
    )
    show("200,000 rows, 200 features, five arms, three outcomes", [run(study)])


def interfaces():
    study, out = ads_study(20_000), (WORK / "interfaces").resolve()
    out.mkdir(exist_ok=True)
    for_dbt = os.environ | {
        "UPLIFT_STUDY": str(study),
        "UPLIFT_DATABASE": str(out / "uplift.duckdb"),
    }
    python = f"import upliftdb; upliftdb.run({str(study)!r}, {str(out)!r})"
    rows = {
        "uplift run": measured(BIN / "uplift", "run", study, "--out", out),
        "make run": measured("make", "run", f"STUDY={study}"),
        "upliftdb.run": measured(sys.executable, "-c", python),
        "dbt build": measured(BIN / "dbt", "build", cwd="dbt_project", env=for_dbt),
        "uplift init": measured(BIN / "uplift", "init", WORK / "ads_20000.csv"),
        "uplift score": measured(
            BIN / "uplift",
            "score",
            study,
            WORK / "ads_20000.csv",
            "--to",
            out / "new.csv",
            "--out",
            out,
        ),
    }
    show("20,000 rows through each interface", pd.DataFrame(rows, ["seconds", "peak MB"]).T)


if __name__ == "__main__":
    every = {each.__name__: each for each in (interfaces, hillstrom, million, criteo, wide)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

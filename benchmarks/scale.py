"""Whole studies, each in a new process: seconds, peak memory and time by step.

python -m benchmarks.scale [default|two_learners|growth|wide|interfaces]

`wide` also times the `uplift` program that RELEASED names, such as an earlier release's.
"""

import os
import sys

import pandas as pd
import yaml

from benchmarks import scale_inputs as inputs
from benchmarks.common import BIN, PEER_PYTHON, WORK, measured, show
from upliftdb import Results
from upliftdb.engines.dbt_runner import PROJECT

TWO_LEARNERS = {"learners": ["t", "class_transform"], "test_split": 0.3}


def run(study):
    out = WORK / study.stem
    seconds, peak = measured(BIN / "uplift", "run", study, "--out", out)
    timings = Results(out).table("timings")
    show(f"{study.stem}: slowest models", timings.nlargest(8, "seconds")[["model", "seconds"]])
    return {"seconds": seconds, "peak MB": peak}


def against_peer(title, sizes, **settings):
    rows = {}
    for size in sizes:
        study = inputs.subscribers(size, **settings)
        ours = run(study)
        seconds, peak = measured(*PEER_PYTHON, "benchmarks.peer_study", study, WORK / "peer")
        rows[size] = ours | {"peer's seconds": seconds, "peer's MB": peak}
        rows[size]["ratio"] = seconds / ours["seconds"]
    show(title, pd.DataFrame(rows).T)


def default():
    against_peer("The default study", (50_000, 400_000, 1_000_000))


def two_learners():
    against_peer("Two learners", (50_000, 2_000_000), name="two", **TWO_LEARNERS)


def growth():
    found = {rows: run(inputs.subscribers(rows)) for rows in (1_400_000, 14_000_000)}
    show("The default study, by rows", pd.DataFrame(found).T)


def wide():
    study = inputs.wide()
    rows = {"now": [*run(study).values()]}
    if released := os.environ.get("RELEASED"):
        rows["released"] = measured(released, "run", study, "--out", WORK / "wide_released")
    title = "200,000 rows, 200 features, five arms, three outcomes"
    show(title, pd.DataFrame(rows, ["seconds", "peak MB"]).T)


def _host(study, folder):
    """A dbt project of one's own, with upliftdb as a package."""
    settings = yaml.safe_load(study.read_text())
    output = {"type": "duckdb", "path": "host.duckdb"}
    files = {
        "dbt_project": {
            "name": "host",
            "profile": "host",
            "vars": {"uplift": {"studies": {settings.pop("name"): settings}}},
        },
        "profiles": {"host": {"target": "local", "outputs": {"local": output}}},
        "packages": {"packages": [{"local": str(PROJECT)}]},
    }
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.yml").write_text(yaml.safe_dump(content))
    measured(BIN / "dbt", "deps", cwd=folder)
    return folder


def interfaces():
    study, out = inputs.subscribers(20_000), (WORK / "interfaces").resolve()
    data, uplift = WORK / "subscribers_20000.csv", BIN / "uplift"
    out.mkdir(exist_ok=True)
    env = os.environ | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    for_dbt = env | {"UPLIFT_STUDY": str(study), "UPLIFT_DATABASE": str(out / "uplift.duckdb")}
    train = BIN / "dbt", "build", "--select", "tag:uplift_train"
    python = f"import upliftdb; upliftdb.run({str(study)!r}, {str(out)!r})"
    stored = "--out", out
    wide_file = yaml.safe_load(inputs.wide().read_text())["source"]
    rows = {
        "uplift run": measured(uplift, "run", study, *stored),
        "make run": measured("make", "run", f"STUDY={study}"),
        "upliftdb.run": measured(sys.executable, "-c", python),
        "dbt build": measured(*train, cwd=PROJECT, env=for_dbt),
        "a host's dbt build": measured(*train, cwd=_host(study, out / "host"), env=env),
        "uplift score": measured(uplift, "score", study, data, "--to", out / "new.csv", *stored),
        "uplift sql": measured(
            uplift, "sql", study, "--dialect", "postgres", "--from", "t", *stored
        ),
        "uplift plan": measured(uplift, "plan", "--baseline", "5%", "--lift", "20%"),
        "uplift init": measured(uplift, "init", data),
        "uplift init, 200 columns": measured(uplift, "init", wide_file),
        "50 outcomes, no features": [*run(inputs.many_outcomes()).values()],
    }
    show("Through each interface", pd.DataFrame(rows, ["seconds", "peak MB"]).T)


if __name__ == "__main__":
    every = {each.__name__: each for each in (default, two_learners, growth, wide, interfaces)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

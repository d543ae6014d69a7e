"""A running programme: building event columns beside pandas, and watching and retraining a model.

python -m benchmarks.programme [events|monitoring]
"""

import sys

import duckdb
import numpy as np
import pandas as pd
import yaml

import upliftdb
from benchmarks import replay
from benchmarks.common import WORK, measured, on_every_core, show

WINDOWS = {
    "before": {
        "spend_90d": {"sum": "amount", "days": 90},
        "orders_90d": {"count": True, "days": 90},
        "recency": {"days_since": "last"},
    },
    "after": {"revenue": {"sum": "amount", "days": 14}, "bought": {"any": True, "days": 14}},
}


def with_pandas(folder):
    units, orders = (pd.read_parquet(f"{folder}/{name}.parquet") for name in ("units", "orders"))
    orders = orders.merge(units[["id", "sent_at"]], on="id")
    days = (orders.ordered_at - orders.sent_at) / pd.Timedelta(days=1)
    recent, later = (
        orders[days.between(*ends, "left")].groupby("id").amount for ends in ((-90, 0), (0, 14))
    )
    sums = {
        "spend_90d": recent.sum(),
        "orders_90d": recent.size(),
        "revenue": later.sum(),
        "bought": later.size().clip(upper=1),
    }
    table = units.set_index("id").join(pd.DataFrame(sums)).fillna(0)
    table.assign(recency=-days[days < 0].groupby(orders.id).max()).to_parquet(
        f"{folder}/pandas.parquet"
    )


def with_upliftdb(folder):
    from upliftdb import pipeline
    from upliftdb.engines import database, dbt_runner

    study = pipeline.resolve(f"{folder}/study.yml")[0]
    limit = database.memory_limit(
        len(study.columns()), pipeline.source_paths(study.events[0].source)
    )
    (build := WORK.resolve() / "events.duckdb").unlink(missing_ok=True)
    env = database.profile_variables(limit, len(study.columns()))
    dbt_runner.raise_failure(dbt_runner.build("+stg_uplift__side_findings", study, build, env=env))


def write_logs(units):
    folder = WORK / f"events_{units}"
    if not folder.exists():
        folder.mkdir(parents=True)
        moment = "timestamp '{}' + to_seconds((random() * {} * 86400)::bigint)".format
        duckdb.sql(
            f"""copy (select range as id, if(range % 2, 'treated', 'control') as arm,
                {moment("2024-10-01", 30)} as sent_at
                from range({units})) to '{folder}/units.parquet';
            copy (select (random() * {units})::bigint as id, {moment("2024-01-01", 365)} as ordered_at,
                round(random() * 80, 2) as amount from range({50 * units})) to '{folder}/orders.parquet'"""
        )
    study = {"name": "events", "source": "units.parquet", "unit_id": "id", "assigned_at": "sent_at"}
    study |= {"treatment": {"column": "arm", "control": "control"}, "outcomes": [*WINDOWS["after"]]}
    study |= {
        "features": [*WINDOWS["before"]],
        "events": [{"source": "orders.parquet", "at": "ordered_at", **WINDOWS}],
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder


def events():
    rows = {}
    # The first size comes twice, since the first run also parses the dbt project.
    for units in (100_000, 100_000, 500_000, 1_000_000):
        folder = write_logs(units)
        ours, theirs = (
            measured(sys.executable, "-m", "benchmarks.programme", side, folder)
            for side in ("ours", "pandas")
        )
        rows[f"{units:,} units"] = [*ours, *theirs, theirs[0] / ours[0]]
    show(
        "Fifty events a unit",
        pd.DataFrame(rows, ["seconds", "MB", "pandas seconds", "pandas MB", "ratio"]).T,
    )


def customers(rng, rows):
    return pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=list("abcd")).assign(
        unit_id=range(rows)
    )


def effect(table, has_changed):
    return 0.2 * ((table.b if has_changed else table.a) > 0.3)


def outcomes(rng, table, is_treated, number):
    """Sales also rise from round to round."""
    chance = 0.1 + 0.01 * number + 0.05 * (table.c > 0) + is_treated * effect(table, number >= 4)
    return 1 * (rng.random(len(table)) < chance)


def one_programme(seed):
    rng, folder = np.random.default_rng([11, seed]), WORK / f"programme_{seed}"
    pilot = customers(rng, 4000).assign(arm=rng.choice(["control", "treated"], 4000))
    pilot["y"] = outcomes(rng, pilot, pilot.arm == "treated", 1)
    money = {"value": 20, "contact_cost": 1.5}
    study = replay.settings_for(
        pilot, learners=["auto"], economics=money, audience={"control_share": 0.2}
    )
    # Two of these seeds' random draws are uneven enough to stop a run, as one in a thousand is.
    study["checks"] = {"allow": ["balance"]}
    upliftdb.run(study, folder)
    row, lists, everyone = {}, [], customers(rng, 10_000)
    first = upliftdb.score(study, everyone, out=folder)
    # Each round has new customers who are like these, so one scoring serves them all.
    for number in range(2, 7):
        is_sent = (first.best_arm == "treated") & (rng.random(len(first)) < 0.8)
        sent = first.assign(
            unit_id=[f"{number}-{at}" for at in first.index],
            send_arm=np.where(is_sent, "treated", "control"),
            assignment_probability=np.select([is_sent, first.best_arm == "treated"], [0.8, 0.2], 1),
            salt=f"round {number}",
            y=outcomes(rng, everyone, is_sent, number),
            **everyone[list("abcd")],
        )
        lists.append(sent)
        row[f"round {number}"] = upliftdb.evaluate(
            study, sent, folder, name=f"round {number}"
        ).status.item()
        if number >= 4 and row[f"round {number}"] == "weakened":
            break
    pooled = study | {"rounds": pd.concat(lists[:2])}
    upliftdb.run(pooled, folder / "pooled")
    new = customers(rng, 50_000)
    for name, (settings, place) in {
        "first": (study, folder),
        "pooled": (pooled, folder / "pooled"),
    }.items():
        is_chosen = upliftdb.score(settings, new, out=place).best_arm == "treated"
        gain = 20 * effect(new, False) - 1.5
        row[f"{name} model's share of the best"] = gain[is_chosen].sum() / gain.clip(lower=0).sum()
    return row


def monitoring():
    show("Responders change in round four", on_every_core(one_programme, range(10)))


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] in ("ours", "pandas"):
        {"ours": with_upliftdb, "pandas": with_pandas}[sys.argv[1]](sys.argv[2])
    else:
        for chosen in sys.argv[1:] or ["events", "monitoring"]:
            {"events": events, "monitoring": monitoring}[chosen]()

"""Coverage of effects and policies in large studies, through the project's own SQL.

python -m benchmarks.honesty [observational|offers]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks import replay
from benchmarks.common import WORK, show
from upliftdb.simulate import OBSERVATIONAL, simulate


def covers(rows, truth):
    known = rows.ci_lower.notna()
    return float(((rows.ci_lower <= truth) & (truth <= rows.ci_upper))[known].mean())


def observational(names=OBSERVATIONAL, seeds=100):
    for name in sorted(names):
        # The average effects rest on the shared models, whatever the learners.
        is_constant = name == "nie_wager_c"
        more = {"design": "observational", "learners": ["auto" if is_constant else "t"]}
        settings = replay.settings_for(simulate(name, 30_000, 0), **more)
        built, found, verdicts = (
            replay.build(settings, WORK / name, "+uplift__effects +uplift__verdict"),
            [],
            [],
        )
        # The headline needs neither the checks' tables nor the other methods' strata.
        unneeded = {
            "uplift__checks",
            "int_uplift__band_counts",
            "int_uplift__propensity_bands",
            "int_uplift__bands",
        }
        for seed in range(seeds):
            table = simulate(name, 30_000, seed)
            built.put_source(table)
            built.stale -= unneeded
            truth = table.groupby("arm").true_uplift_treated.mean()
            truths = [table.true_uplift_treated.mean(), truth["treated"], truth["control"]]
            found.append(built.table("uplift__effects").query("is_headline").assign(truth=truths))
            verdicts += list(built.table("uplift__verdict").verdict) if is_constant else []
        found = pd.concat(found)
        summary = {"covered": covers(found, found.truth), "withheld": found.estimate.isna().sum()}
        summary |= (
            {"targeting_helps": verdicts.count("targeting_helps") / seeds} if is_constant else {}
        )
        show(f"{name}, 30,000 rows, {seeds} seeds", [summary])


def offers():
    settings = replay.settings_for(simulate("offers", 300_000, 0), learners=["auto"])
    built, rows = (
        replay.build(
            settings, WORK / "offers", "+uplift__policies +uplift__audience +uplift__units"
        ),
        [],
    )
    for seed in range(20):
        table = simulate("offers", 300_000, seed).set_index("unit_id", drop=False)
        if seed:
            built.put_source(table)
        truth = (
            table.filter(like="true_")
            .rename(columns=lambda name: name.removeprefix("true_uplift_"))
            .assign(control=0.0)
        )
        chosen = (
            built.table("uplift__audience")
            .astype({"unit_id": int})
            .set_index("unit_id")
            .best_arm[table.index]
        )
        values = pd.Series(
            truth.to_numpy()[np.arange(len(truth)), truth.columns.get_indexer(chosen)]
        )
        policies = built.table("uplift__policies").set_index("policy")
        is_test = built.query(
            "select split = 'test' as is_test from uplift__units order by unit_id::int"
        ).is_test
        true_profits = {"targeted": values[is_test].mean()} | {
            f"all:{arm}": truth[arm].mean() for arm in truth.columns[:-1]
        }
        valued = policies.loc[list(true_profits)]
        single, oracle = truth.mean().max(), truth.max(axis=1).mean()
        rows.append(
            {
                "policy": policies.index[policies.is_recommended][0],
                "value": values.mean(),
                "best single offer": single,
                "share of the oracle's gain": (values.mean() - single) / (oracle - single),
                "targeted covered": covers(valued[:1], len(table) * true_profits["targeted"]),
                "all covered": covers(valued, len(table) * pd.Series(true_profits)),
            }
        )
    table = pd.DataFrame(rows)
    table.loc["mean"] = table.mean(numeric_only=True)
    show("Offers, 300,000 rows", table)


if __name__ == "__main__":
    every = {each.__name__: each for each in (observational, offers)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

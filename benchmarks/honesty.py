"""False alarms, coverage and power against known truth, through the project's own SQL.

python -m benchmarks.honesty [flat|clustered|power|observational|offers]
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks import replay
from benchmarks.common import WORK, show
from upliftdb.learners import LearnerSet
from upliftdb.learners.sample import NEW, Inputs
from upliftdb.simulate import OBSERVATIONAL, feature_names, simulate


def covers(rows, truth):
    known = rows.ci_lower.notna()
    return float(((rows.ci_lower <= truth) & (truth <= rows.ci_upper))[known].mean())


def clustered_table(rows, seed):
    """Households of eight that share their arm, a feature and much of their noise."""
    rng, cluster = np.random.default_rng(seed), np.arange(rows) // 8
    shared = rng.normal(size=(3, rows // 8))[:, cluster]
    table = pd.DataFrame({"unit_id": np.arange(rows), "x0": shared[0], "x1": rng.normal(size=rows)})
    treated = shared[1] > 0.25
    y = table.x0 + np.abs(table.x1) + 0.3 * treated + shared[2] + rng.normal(size=rows)
    arm = np.where(treated, "treated", "control")
    return table.assign(arm=arm, y=y, cluster=cluster, true_uplift_treated=0.3)


def scored_test_set(table, seed, names):
    """Fit on 70% of a table, and give the rest as int_uplift__predictions would."""
    x, treated = table[feature_names(table)], (table.arm == "treated").to_numpy(int)
    cut, cluster = len(table) * 7 // 80 * 8, table.get("cluster")
    learners = LearnerSet(names, randomized=True, random_state=seed)
    learners.fit(
        x[:cut], table.y[:cut], treated[:cut], cluster=None if cluster is None else cluster[:cut]
    )
    scores, new = learners.predict_all(x[cut:]), learners.columns_.matrix(x[cut:])
    design = learners.design_
    mu = learners.model_.outcome.predict(Inputs(new, design.is_category, design.terms(new)), NEW).mu
    rows = {"given_arm": treated[cut:], "y": table.y[cut:].astype(float), "outcome_id": seed}
    rows |= {name: scores[name] for name in names} | {
        "mu_control": mu[:, 0],
        "mu_treated": mu[:, 1],
    }
    rows |= {} if cluster is None else {"cluster_id": cluster[cut:]}
    return pd.DataFrame(rows | {"truth": table.true_uplift_treated[cut:]})


def rankings(title, make, seeds, names):
    tables = {seed: make(seed) for seed in range(seeds)}
    settings = replay.settings_for(make(0)[:2000], learners=names[:1])
    built = replay.build(
        settings, WORK / title.split()[0], "+uplift__verdict +uplift__deciles +uplift__naive"
    )
    rows = pd.concat(scored_test_set(table, seed, names) for seed, table in tables.items())
    summary = {}
    for name in names:
        built.put_rankings(
            rows.drop(columns=["truth", *names]).assign(score_0=rows[name].to_numpy())
        )
        verdicts, deciles = built.table("uplift__verdict"), built.table("uplift__deciles")
        rank = rows.groupby("outcome_id")[name].transform(
            lambda score: stats.rankdata(-score.round(12))
        )
        size = rows.groupby("outcome_id").y.transform("size")
        truths = rows.assign(
            decile=np.ceil(10 * rank / size), qini=rows.truth * ((size + 1) / 2 - rank) / size
        )
        summary[name] = {
            "targeting_helps": np.mean(verdicts.verdict == "targeting_helps"),
            "Qini covered": covers(verdicts, truths.groupby("outcome_id").qini.mean().to_numpy()),
            "deciles covered": covers(
                deciles, truths.groupby(["outcome_id", "decile"]).truth.mean().to_numpy()
            ),
        }
    everyone = pd.concat(table.assign(outcome_id=seed) for seed, table in tables.items())
    built.database.execute("drop view int_uplift__outcome_rows")
    everyone = everyone.assign(
        given_arm=1 * (everyone.arm == "treated"), cluster_id=everyone.get("cluster", pd.NA)
    )
    columns = {"outcome_id": "int", "given_arm": "int", "cluster_id": "Int64", "y": "float"}
    everyone = everyone[list(columns)].astype(columns)
    built.put("int_uplift__outcome_rows", everyone.assign(weight=1.0, stratum_id=0))
    built.stale.discard("int_uplift__comparisons")
    naive = built.query(built.sql["uplift__naive"])
    truth = everyone.groupby("outcome_id").true_uplift_treated.mean().to_numpy()
    show(
        f"{title}, {seeds} seeds",
        pd.DataFrame(summary).T.assign(naive_covered=covers(naive, truth)),
    )


def flat():
    rankings(
        "Constant effect, 5,000 rows", lambda seed: simulate("flat", 5000, seed), 200, ["auto", "t"]
    )


def clustered():
    rankings(
        "Clustered constant effect, 4,000 rows",
        lambda seed: clustered_table(4000, seed),
        200,
        ["t"],
    )


def power():
    rankings("Coupon, 50,000 rows", lambda seed: simulate("coupon", 50_000, seed), 40, ["auto"])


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
    every = {each.__name__: each for each in (flat, clustered, power, observational, offers)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

"""The read-out of an experiment, through the project's own SQL: coverage, guardrails, and plans.

python -m benchmarks.experiments [coverage|guardrails|power|targeting]
"""

import sys

import numpy as np
import pandas as pd
from scipy import special, stats

import upliftdb
from benchmarks import replay
from benchmarks.common import WORK, on_every_core, show
from benchmarks.error_rates import OUTCOMES, replays

HARM = {"control": 0, "small": 0.0005, "large": 0.012}
COSTS = {"small": 0.2, "large": 0.6}


def offers(kind, rng, rows=3000):
    """Two offers that 50% take up, against 10% of the control. Ten outcomes share the assignment."""
    group = np.arange(rows) // (15 if kind == "clusters" else 1)
    week = rng.integers(0, 2, rows) * (kind == "strata")
    control = np.where(week, 0.6, 0.3)
    draw = rng.random(rows)[group]
    arm = np.select([draw < control, draw < (1 + control) / 2], ["control", "a"], "b")
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    keen = rng.random(rows)
    opened = 1 * (keen < np.where(arm == "control", 0.1, 0.5))
    for name in OUTCOMES:
        shared = 0.3 * rng.normal(size=rows)[group]
        effect = opened * 0.5 + 0.1 * (arm == "b")
        table[name] = 2 + week + 0.5 * table.a - keen + effect + shared + rng.normal(size=rows)
    weight = rng.choice([1, 4], rows)
    return table.assign(
        unit_id=table.index, arm=arm, opened=opened, week=week, store=group, stands_for=weight
    )


def one_coverage(kind):
    treatment = {"column": "arm", "control": "control", "received": "opened"}
    treatment |= {"strata": ["week"]} if kind == "strata" else {}
    more = {"clusters": {"cluster": "store"}, "weights": {"weight": "stands_for"}}.get(kind, {})
    tables = (offers(kind, np.random.default_rng([3, seed])) for seed in range(40))
    effects, contrasts = [], []
    for built in replays(
        f"offers_{kind}",
        tables,
        "+uplift__contrasts",
        outcomes=OUTCOMES,
        treatment=treatment,
        **more,
    ):
        contrasts.append(built.table("uplift__contrasts").query("arm == 'b'"))
        effects.append(built.table("uplift__effects").query("arm == 'a' and is_headline"))
    effects, untreated = pd.concat(effects), 1.55 + 0.5 * (kind == "strata")

    def covered(rows, truth, prefix=""):
        return rows[f"{prefix}ci_lower"].lt(truth).mul(rows[f"{prefix}ci_upper"] > truth).mean()

    return {
        "relative lift": covered(effects.query("estimand == 'ate'"), 0.2 / untreated, "relative_"),
        "contrast": covered(pd.concat(contrasts), 0.1),
        "late": covered(effects.query("estimand == 'late'"), 0.5),
    }


def coverage():
    kinds = ["clusters", "strata", "weights"]
    show(
        "Coverage of 95% intervals in 400 studies",
        pd.DataFrame(on_every_core(one_coverage, kinds), kinds),
    )


def coupons(rows, seed):
    """The large coupon earns more, and raises unsubscribes from 0.5% to 1.7%."""
    rng = np.random.default_rng([4, seed])
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    table["true_control"] = 0.0
    table["true_small"], table["true_large"] = 0.04, 0.08 + 0.03 * np.tanh(table.a)
    arm = rng.choice(list(HARM), rows)
    chance = (
        0.1 + 0.05 * (table.b > 0) + sum((arm == name) * table[f"true_{name}"] for name in HARM)
    )
    leaves = rng.random(rows) < 0.005 + pd.Series(arm).map(HARM)
    return table.assign(
        unit_id=table.index, arm=arm, y=1 * (rng.random(rows) < chance), unsubscribed=1 * leaves
    )


def coupon_study(table):
    guarded = {"column": "unsubscribed", "goal": "decrease", "guardrail": 0.004}
    money = {"value": 30, "contact_cost": COSTS}
    return replay.settings_for(
        table, features=list("abc"), outcomes=["y", guarded], learners=["auto"], economics=money
    )


def true_value(table, arms):
    """Profit for each unit, and harm for each treated one."""
    arms = np.asarray(arms)
    profit = sum((arms == arm) * (30 * table[f"true_{arm}"] - cost) for arm, cost in COSTS.items())
    return profit.mean(), np.mean([HARM[arm] for arm in arms if arm != "control"] or [0])


def some_guardrails(seeds):
    built, rows = None, []
    for seed in seeds:
        table = coupons(60_000, 100 + seed)
        study = coupon_study(table) | {"test_split": 0.2}
        if built:
            built.put_source(table)
            built.stale -= {"uplift__checks"}
        built = built or replay.build(study, WORK / f"coupons_{seed}", "+uplift__audience")
        arms = (
            built.table("uplift__audience").astype({"unit_id": int}).sort_values("unit_id").best_arm
        )
        share = (0.004 - HARM["small"]) / (HARM["large"] - HARM["small"])
        best = np.where(table.a > table.a.quantile(1 - share), "large", "small")
        (profit, harm), most = true_value(table, arms), true_value(table, best)[0]
        rows.append({"harm": harm, "share of the best": profit / most})
    return rows


def guardrails():
    rows = pd.DataFrame(
        [row for part in on_every_core(some_guardrails, [range(10), range(10, 20)]) for row in part]
    )
    show(
        f"Two coupons, 60,000 rows: within the guardrail in {(rows.harm <= 0.004).sum()} of 20",
        rows.describe(),
    )


PLANS = {
    "a rate": {"baseline": 0.1, "lift": "25%"},
    "a small control": {"baseline": 0.2, "lift": 0.04, "control_share": 0.1},
    "three arms": {"baseline": 50, "sd": 20, "lift": "5%", "arms": 3},
    "clusters": {"baseline": 50, "sd": 20, "lift": "10%", "cluster_size": 20, "icc": 0.1},
}


def one_power(name):
    given = PLANS[name]
    plan, outcomes = upliftdb.plan(**given).iloc[0], [f"y{at}" for at in range(50)]
    size, icc = given.get("cluster_size", 1), given.get("icc", 0)

    def table(seed):
        rng = np.random.default_rng([5, seed])
        group = np.arange(plan.rows) // size
        place = rng.permutation(group.max() + 1)[group] * size - plan.control_rows
        arm = np.where(
            place < 0, "control", np.char.add("arm", (place // size % plan.arms).astype(str))
        )
        mean = (plan.baseline + plan.lift * (arm != "control"))[:, None]
        own, shared = rng.normal(size=(2, plan.rows, 50))
        noise = np.sqrt(1 - icc) * own + np.sqrt(icc) * shared[group]
        y = 1 * (special.ndtr(noise) < mean) if plan.is_binary else mean + given["sd"] * noise
        return pd.DataFrame(y, columns=outcomes).assign(
            unit_id=range(plan.rows), arm=arm, store=group, a=0, b=0, c=0
        )

    more = {"cluster": "store"} if size > 1 else {}
    built = replays(
        f"power_{name.replace(' ', '_')}",
        map(table, range(20)),
        "+uplift__naive",
        outcomes=outcomes,
        **more,
    )
    found = pd.concat(each.table("uplift__naive").query("arm == 'arm0'") for each in built)
    return {"rows": plan.rows, "detected": np.mean(found.p_value < 0.05 / plan.arms)}


def power():
    show(
        "Plans for 80% power, 1,000 studies each",
        pd.DataFrame(on_every_core(one_power, PLANS), list(PLANS)),
    )


EFFECTS = {
    "a slope": (3, lambda x: 0.2 * x[:, 0]),
    "a niche": (10, lambda x: 0.65 * (x[:, 0] > 0) * (x[:, 1] > 0.3)),
    "many small": (10, lambda x: 0.14 * x[:, :5].sum(axis=1)),
}


def one_targeting(name):
    width, effect = EFFECTS[name]

    def table(rows, seed):
        rng = np.random.default_rng([6, rows, seed])
        x, treated = rng.normal(size=(rows, width)), rng.random(rows) < 0.5
        y = x[:, -1] + treated * effect(x) + rng.normal(size=rows)
        return (
            pd.DataFrame(x)
            .add_prefix("x")
            .assign(unit_id=range(rows), arm=np.where(treated, "treated", "control"), y=y)
        )

    built = replay.build(
        replay.settings_for(table(1000, 99), learners=["auto"]),
        WORK / "targeting" / name,
        "+uplift__verdict",
    )
    found = []
    for rows in (1000, 2000, 4000):
        for seed in range(10):
            built.put_source(table(rows, seed))
            built.stale -= {"uplift__checks", "uplift__curves"}
            found.append(built.table("uplift__verdict").assign(rows=rows))
    found = pd.concat(found).assign(z=lambda rows: (rows.qini / rows.se).fillna(0))
    # The need is where a straight line through z by the root of the rows leaves a fifth of the studies short.
    line = stats.linregress(np.sqrt(found.rows), found.z)
    spread = np.std(found.z - line.intercept - line.slope * np.sqrt(found.rows))
    need = ((1.645 + 0.84 * spread - line.intercept) / line.slope) ** 2
    medians = found.groupby("rows").rows_needed.median().add_prefix("median estimate at ")
    within = np.mean(np.abs(np.log2(found.rows_needed / need)) < 1)
    return {"simulated need": need, **medians, "estimates within 2x": within}


def targeting():
    show(
        "Rows needed to show that targeting helps",
        pd.DataFrame(on_every_core(one_targeting, EFFECTS), list(EFFECTS)),
    )


if __name__ == "__main__":
    every = {each.__name__: each for each in (coverage, guardrails, power, targeting)}
    for chosen in sys.argv[1:] or every:
        every[chosen]()

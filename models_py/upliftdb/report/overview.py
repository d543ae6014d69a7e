"""The sections that follow the answers. They are about the whole study, and use no statistician's words."""

from __future__ import annotations

from collections.abc import Iterator

from upliftdb.report import blocks
from upliftdb.report.advice import policy_name
from upliftdb.report.answers import NOTES
from upliftdb.report.blocks import Chart, Section, Table
from upliftdb.report.campaigns import campaign_sentences
from upliftdb.report.facts import Facts, Row
from upliftdb.report.formatting import count, exactly, people, percent

_MOST_OUTCOMES, _MOST_CAMPAIGNS = 12, 12
_STATUS = {"within": "Within it", "at_risk": "Too close to be sure", "exceeded": "Over it"}


def overview(facts: Facts) -> list[Section]:
    makers = _campaigns, rules, _arms, policies, _sizes, _guardrails, _caps, _checks
    return [section for make in makers for section in make(facts)]


def _campaigns(facts: Facts) -> Iterator[Section]:
    rows = facts.table("monitoring", run_id=facts.run["run_id"])
    rows = sorted(rows, key=lambda row: row["evaluated_at"], reverse=True)
    if not rows:
        return
    section = Section("Does the model still work?")
    section.parts += campaign_sentences(facts, rows[0]["fingerprint"])
    own = [row for row in rows if row["outcome"] == facts.decisive][:_MOST_CAMPAIGNS]
    measure = facts.measure(facts.decisive)
    cells = [
        [
            f"{row['campaign']}, {facts.arm(row['arm'])}",
            row["status"].replace("_", " "),
            measure.change(row["promised_uplift"]),
            measure.estimate(row, "realised_uplift"),
        ]
        for row in own
    ]
    effect = f"effect on {facts.outcome(facts.decisive)}"
    headers = ["Campaign, latest first", "Status", f"Promised {effect}", "Measured"]
    section.parts.append(Table(headers, cells, 2))
    yield section


def rules(facts: Facts) -> Iterator[Section]:
    rows = facts.table("rules")
    if len(rows) < 2:
        return
    (policy,) = facts.table("policy_worth", is_recommended=True)
    note = "These rules can be typed into a campaign tool. Each person meets one of them. "
    if policy["policy"] == "rules":
        note += "The send list follows them."
    else:
        note += (
            "They are an alternative to the advice above, and the send list does not follow them."
        )
    note += " Their figures are measured on only some of the people, so they are less precise."
    # A lone rule that treats is the whole policy, whose figure is stated further down.
    is_lone = sum(row["arm"] in facts.arms for row in rows) == 1
    whole = facts.table("policy_worth", policy="rules") if is_lone else []
    cells = [
        [
            row["description"].removesuffix(f": {row['arm']}"),
            facts.arm(row["arm"]),
            count(row["n"]),
            facts.money.total([*whole, row][0]) if row["arm"] in facts.arms else "",
        ]
        for row in rows
    ]
    table = Table(["If", "Give", "People, about", facts.worth], cells, 2)
    yield Section(f"Simple rules for {facts.outcome(facts.decisive)}", [note, table])


def _arms(facts: Facts) -> Iterator[Section]:
    if len(facts.headlines) < 2:
        return
    section = Section(
        "Which treatment is better" if facts.arms[1:] else "The effect on each outcome"
    )
    for outcome in [*facts.outcomes][:_MOST_OUTCOMES]:
        if chart := effects_chart(facts, outcome):
            section.parts += [chart, *_contrasts(facts, outcome)]
    if len(facts.outcomes) > _MOST_OUTCOMES:
        section.parts.append("The other outcomes are in the table uplift__headlines.")
    yield section


def effects_chart(facts: Facts, outcome: str) -> Chart | None:
    rows = [r for r in facts.headlines if r["outcome"] == outcome and r["estimate"] is not None]
    way = "higher" if facts.wants_more(outcome) else "lower"
    title = f"Effect on {facts.outcome(outcome)}, against {facts.control} ({way} is better)"
    named = {facts.arm(row["arm"]): row for row in rows}
    return (
        blocks.dots("effects", title, named, "estimate", facts.measure(outcome)) if rows else None
    )


def _contrasts(facts: Facts, outcome: str) -> list[str]:
    """The arm that did best, against each of the others."""
    sign = 1 if facts.wants_more(outcome) else -1
    rows = [row for row in facts.table("contrasts", outcome=outcome) if row["estimate"] is not None]
    if not rows:
        return []
    best = max(rows, key=lambda row: sign * row["estimate"])["arm"]
    lines = []
    for row in (row for row in rows if row["arm"] == best):
        is_clear = row["p_adjusted"] is not None and row["p_adjusted"] < 0.05
        verdict = "is better than" if is_clear else "is not clearly better than"
        why = ""
        if not is_clear and (row["ci_lower"] or 0) * (row["ci_upper"] or 0) > 0:
            why = " Among this many comparisons, that may be chance."
        lines.append(
            f"For {facts.outcome(outcome)}, {facts.arm(best)} {verdict} {facts.arm(row['versus'])}: "
            f"{facts.measure(outcome).estimate(row, 'estimate')}.{why}"
        )
    return lines


def _worth_table(facts: Facts, first: str, named: list[tuple[str, Row]]) -> Table:
    costs = ["Cost"] if any(row["cost"] for _, row in named) else []
    cells = [
        [
            name,
            count(row["n"]),
            *[facts.money.level(row["cost"]) for _ in costs],
            facts.money.total(row),
        ]
        for name, row in named
    ]
    marked = [row["is_recommended"] for _, row in named]
    return Table([first, "People treated", *costs, facts.worth], cells, marked=marked)


def policies(facts: Facts) -> Iterator[Section]:
    rows = [row for row in facts.table("policy_worth") if row["profit"] is not None]
    # The random policy copies the models that were tested, and so is not the size of the list.
    rows = [row for row in rows if row["policy"] != "random"]
    rows = [row for row in rows if row["n"] or row["policy"] in ("treat_none", "targeted")]
    if len(rows) < 2:
        return
    named = [(policy_name(facts, r) + " (advised)" * r["is_recommended"], r) for r in rows]
    parts: list[str | Table | Chart] = [
        f"Each figure is for {people(facts.table('policies')[0]['population'])}, against keeping "
        f"{facts.control} for all of them.",
        _worth_table(facts, "Policy", named),
    ]
    if any(row["profit"] > rows[0]["profit"] for row in rows[1:]):
        parts.append(
            "A figure above the advised one is not a reason to switch. Each is an estimate, so compare "
            "their ranges: the highest of several tends to flatter."
            + " Such a policy may also not be shown to keep to a guardrail."
            * bool(facts.table("guardrails"))
        )
    if (
        not (facts.has_prices or facts.wants_more(facts.decisive))
        and min(r["profit"] for r in rows) < 0
    ):
        parts.append(
            f"A figure below zero means more of {facts.outcome(facts.decisive)}, which is worse."
        )
    yield Section(f"What each policy is worth, for {facts.outcome(facts.decisive)}", parts)


def _sizes(facts: Facts) -> Iterator[Section]:
    rows = [row for row in facts.table("list_sizes") if row["profit"] is not None]
    if len(rows) < 2:
        return
    by_model = [row for row in rows if row["picked_by"] == "model"]
    word = {"model": "The best", "random": "A random"}
    named = [
        ("Everyone" if r["share"] > 0.9999 else f"{word[r['picked_by']]} {percent(r['share'])}", r)
        for r in rows
    ]
    table = _worth_table(facts, "Who is treated", named)
    section = Section(
        f"What a shorter or longer list is worth, for {facts.outcome(facts.decisive)}"
    )
    if by_model:
        limits = " The other sizes may break a limit of the study's." * bool(
            "budget" in facts.economics or facts.table("guardrails")
        )
        section.parts.append(
            "People are taken in the model's order. Neighbouring sizes often differ by less than "
            f"chance, so the highest figure need not be the best size.{limits}"
        )
        origin = {"share": 0, "profit": 0, "ci_lower": 0, "ci_upper": 0}
        traces = blocks.curve([origin, *by_model], "profit", facts.money)
        drawn = blocks.figure(traces, blocks.share_axis(), blocks.axis(facts.worth, facts.money))
        section.parts += [
            table,
            Chart("profit", f"{facts.worth} by the size of the list", drawn, table),
        ]
    else:
        blanket = next(r for r in facts.table("policy_worth") if r["policy"].startswith("all:"))
        section.parts += [f"Each of them gets {facts.arm(blanket['policy'][4:])}.", table]
    yield section


def _guardrails(facts: Facts) -> Iterator[Section]:
    worth = {row["policy"]: row for row in facts.table("policy_worth") if row["n"]}
    worth.pop("random", None)
    for outcome in dict.fromkeys(row["outcome"] for row in facts.table("guardrails")):
        rows = [row for row in facts.table("guardrails", outcome=outcome) if row["policy"] in worth]
        if not rows:
            continue
        measure, most = facts.measure(outcome), rows[0]["guardrail"]
        cells = [
            [
                policy_name(facts, worth[r["policy"]]),
                _STATUS[r["status"]],
                measure.estimate(r, "harm"),
            ]
            for r in rows
        ]
        marked = [row["is_recommended"] for row in rows]
        note = (
            f"For the people who are treated, {facts.outcome(outcome)} may get worse by at most "
            f"{exactly(most, is_share=measure.is_share).size(most)}."
        )
        table = Table(["Policy", "Guardrail", "Harm"], cells, 2, marked)
        yield Section(f"The guardrail on {facts.outcome(outcome)}", [note, table])


def _caps(facts: Facts) -> Iterator[Section]:
    cells = [
        [
            facts.about(row["outcome"], row["arm"]),
            facts.measure(row["outcome"]).level(row["cap"]),
            count(row["n_capped"]),
            facts.measure(row["outcome"]).estimate(row, "estimate"),
        ]
        for row in facts.table("caps", is_capped=False)
    ]
    note = (
        "Very large values were lowered to a cap, so that a few people do not decide the result. "
        "Every other figure is of the capped outcome."
    )
    if cells:
        headers = ["Outcome and treatment", "Cap", "People above it", "Effect without the cap"]
        yield Section("Capped outcomes", [note, Table(headers, cells)])


def row_counts(facts: Facts) -> Table:
    rows = sorted(facts.table("row_counts"), key=lambda row: row["reason"] != "used")[:60]
    cells = [[r["reason"], facts.arm(r["arm"]) if r["arm"] else "", count(r["n"])] for r in rows]
    return Table(["Rows", "Group", "Count"], cells, 2)


def reading(facts: Facts) -> list[str]:
    rows = facts.table("checks")
    notes = [row for row in rows if row["check_name"] in NOTES]
    return [r["message"] for r in notes if (r["check_name"], r["status"]) != ("learning", "pass")]


def _checks(facts: Facts) -> Iterator[Section]:
    rows = [row for row in facts.table("checks") if row["check_name"] not in NOTES]
    cells = [["Passed" if r["status"] == "pass" else "Warning", r["message"]] for r in rows[:80]]
    marked = [row["status"] != "pass" for row in rows[:80]]
    yield Section("Checks", [Table(["Result", "Check"], cells, 2, marked)])
    yield Section("The data that was used", [*reading(facts), row_counts(facts)])

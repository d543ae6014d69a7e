"""The recommended policy and its worth, in plain words."""

from __future__ import annotations

from typing import Any

from upliftdb.report.facts import Facts, Row
from upliftdb.report.formatting import Measure, count, exactly, people, percent, roughly
from upliftdb.report.lists import exclusions


def advice(facts: Facts) -> list[str]:
    """What to do, then the sentences that support it."""
    answer = facts.answer("what_to_do")
    if answer["answer"] == "no_recommendation":
        return _no_recommendation(facts)
    (policy,) = facts.table("policy_worth", is_recommended=True)
    is_nobody = answer["answer"] == "treat_none"
    action = _keep_the_control(facts, answer["reason"]) if is_nobody else _action(facts, policy)
    lines = [action, _best_rival(facts) if is_nobody else _worth(facts, policy)]
    if is_nobody:
        lines += _other_harms(facts)
    if answer["certainty"] == "undecided":
        lines.append(_rows_needed(facts))
        if answer["reason"] not in ("does_harm", "guardrail"):
            lines[0] = f"Undecided. The likelier choice: {action[0].lower()}{action[1:]}"
    if not is_nobody:
        lines += [*_alternatives(facts, policy), *_side_effects(facts), *_send_list(facts)]
    return [*lines, prices(facts)]


def policy_name(facts: Facts, policy: Row) -> str:
    """A row of uplift__policy_worth, as a thing to do."""
    kind, _, name = policy["policy"].partition(":")
    if kind == "all":
        statuses = facts.statuses()
        n_open = sum(n for s, n in statuses.items() if s not in ("ineligible", "outside_study"))
        who = "everyone" if policy["share"] > 1 - 1e-9 else "all who may be treated"
        is_limited = "budget" in facts.economics or "max_size" in facts.settings.get("audience", {})
        if is_limited and policy["share"] < n_open / sum(statuses.values()) - 0.005:
            who = f"a random {percent(policy['share'])}"
        return f"Give {facts.arm(name)} to {who}"
    return {
        "targeted": "Follow the model's list",
        "rules": "Follow the rules",
        "treat_none": f"Keep {facts.control} for everyone",
        "baseline": f"Treat the top {percent(policy['share'])} by {name}",
    }[kind]


def prices(facts: Facts) -> str:
    money, outcome = facts.economics, facts.outcome(facts.decisive)
    if not facts.has_prices:
        return "No prices were given, so no cost is counted."

    def amount(price: Any) -> str:
        if isinstance(price, dict):
            return ", ".join(f"{amount(each)} for {facts.arm(arm)}" for arm, each in price.items())
        if isinstance(price, str):
            return f"each person's {price}"
        return exactly(price, money.get("currency")).level(price)

    each = f"each {'case' if facts.measure(facts.decisive).is_share else 'unit'} of {outcome}"
    each += "" if facts.wants_more(facts.decisive) else " avoided"
    parts = [
        f"{each} is worth {amount(money.get('value', 1))}",
        f"treating a person costs {amount(money.get('contact_cost', 0))}",
    ]
    if incentive := money.get("incentive"):
        parts.append(f"each {incentive['per']} costs {amount(incentive['amount'])}")
    if "budget" in money:
        parts.append(f"the budget is {amount(money['budget'])}")
    unit = "" if money.get("currency") else " Profit is in the currency of these prices."
    return f"Prices: {'; '.join(parts)}.{unit}"


def _no_recommendation(facts: Facts) -> list[str]:
    lines = [
        "No recommendation: run a randomised test before you roll this out.",
        "Most people here are unlike anyone in the other group, so the data cannot say what "
        "treatment would do for them.",
    ]
    return lines + [
        f"For people like those who had {facts.arm(row['arm'])}, it is worth "
        f"{facts.measure(row['outcome']).estimate(row, 'estimate')} in {facts.outcome(row['outcome'])} "
        "for each person, before any cost."
        for row in facts.table("headlines", outcome=facts.decisive, estimand="att")
        if row["estimate"] is not None
    ]


def _keep_the_control(facts: Facts, reason: str) -> str:
    arms = facts.arm(facts.arms[0]) if len(facts.arms) == 1 else "each treatment"
    harms = [
        f"{facts.arm(row['arm'])} {'raises' if row['estimate'] > 0 else 'lowers'} {facts.outcome(row['outcome'])}"
        for row in facts.headlines
        if row["finding"] == "worse"
    ]
    gain = "pay" if facts.has_prices else f"improve {facts.outcome(facts.decisive)}"
    because = {
        "does_harm": ", and ".join(harms[:3]),
        "guardrail": "no policy that would gain is shown to keep to the guardrails",
        "costs_too_much": "the effect is real, but worth less than it costs",
        "no_gain": f"{arms} is not expected to {gain}",
    }[reason]
    return f"Keep {facts.control}: {because}."


def _action(facts: Facts, policy: Row) -> str:
    if policy["policy"] != "targeted":
        return f"{policy_name(facts, policy)}."
    offer = facts.arm(facts.arms[0]) if len(facts.arms) == 1 else "the offer that suits each"
    if policy["share"] >= 0.995:
        return f"Give everyone {offer}, as the model's list does."
    return f"Give {offer} to the {percent(policy['share'])} that the model picks."


def _gain(facts: Facts, policy: Row) -> str:
    total = facts.money.total(policy)
    if facts.has_prices:
        return f"a profit of {total}"
    outcome, more = facts.outcome(facts.decisive), facts.wants_more(facts.decisive)
    if facts.measure(facts.decisive).is_share:
        return f"{total} {'more' if more else 'fewer'} people with {outcome}"
    return f"a {'rise' if more else 'fall'} of {total} in total {outcome}"


def _population(facts: Facts) -> str:
    who = people(facts.table("policies")[0]["population"])
    return (
        f"the {who} that the study stands for" if facts.settings.get("weight") else f"these {who}"
    )


def _worth(facts: Facts, policy: Row) -> str:
    cost = f", after costs of {facts.money.level(policy['cost'])}" if policy["cost"] else ""
    return f"For {_population(facts)}, expect {_gain(facts, policy)}{cost}."


def _best_other_blanket(facts: Facts) -> Row | None:
    rivals = [
        row
        for row in facts.table("policy_worth", is_recommended=False)
        if row["policy"].startswith("all:") and row["profit"] is not None
    ]
    return max(rivals, key=lambda row: row["profit"], default=None)


def _best_rival(facts: Facts) -> str:
    """What keeping the control is worth: the loss that it avoids."""
    if not (best := _best_other_blanket(facts)):
        return "No way of treating them is expected to do better."
    way = policy_name(facts, best).removeprefix("Give ")
    if facts.has_prices:
        return f"For {_population(facts)}, giving {way} would bring {_gain(facts, best)}."
    # Said as the change in the outcome, since "-32 fewer" does not read.
    change = best if facts.wants_more(facts.decisive) else _negated(best)
    what = _total(facts, facts.decisive)
    return f"For {_population(facts)}, giving {way} would change {what} by {facts.money.estimate(change, 'profit')}."


def _other_harms(facts: Facts) -> list[str]:
    """The size of each clear harm to an outcome that the decision does not count."""
    lines, population = [], facts.table("policies")[0]["population"]
    for row in facts.headlines:
        # An effect on the treated alone says nothing about everyone.
        is_about_everyone = row["estimand"] == "ate"
        if row["finding"] == "worse" and row["outcome"] != facts.decisive and is_about_everyone:
            total = {name: population * row[name] for name in ("estimate", "ci_lower", "ci_upper")}
            margin, own = total["ci_upper"] - total["estimate"], facts.measure(row["outcome"])
            measure = Measure(0) if own.is_share else Measure.known_to(margin, False, own.currency)
            lines.append(
                f"Giving {facts.arm(row['arm'])} to everyone would change {_total(facts, row['outcome'])} "
                f"by {measure.estimate(total, 'estimate')}."
            )
    return lines[:3]


def _total(facts: Facts, outcome: str) -> str:
    return f"{'the number with' if facts.measure(outcome).is_share else 'total'} {facts.outcome(outcome)}"


def _negated(row: Row) -> Row:
    ends = {"ci_lower": "ci_upper", "ci_upper": "ci_lower", "profit": "profit"}
    return {name: None if row[other] is None else -row[other] for name, other in ends.items()}


def _rows_needed(facts: Facts) -> str:
    needed = facts.table("policies", is_recommended=True)[0]["rows_needed"]
    measured = "profit" if facts.has_prices else facts.outcome(facts.decisive)
    doubt = f"On {measured} alone, the data cannot tell whether treating beats doing nothing."
    if needed > 100 * sum(facts.statuses().values()):
        return f"{doubt} The two are so close that no practical study would."
    more = ", with as many times the clusters," if facts.settings.get("cluster") else ""
    return f"{doubt} A study of about {roughly(needed)} people{more} would."


def _alternatives(facts: Facts, policy: Row) -> list[str]:
    if not (best := _best_other_blanket(facts)):
        return []
    way = policy_name(facts, best).removeprefix("Give ")
    line = f"Giving {way} instead would bring {_gain(facts, best)}"
    statuses = {row["status"] for row in facts.table("guardrails", policy=best["policy"])}
    if statuses - {"within"}:
        return [f"{line}, but {'breaks' if 'exceeded' in statuses else 'may break'} a guardrail."]
    (measured,) = facts.table("policies", policy=best["policy"])
    if policy["policy"] == "targeted":
        is_close = (measured["lead_ci_lower"] or 0) <= 0
    else:
        is_close = policy["profit"] - best["profit"] < 2 * (measured["all_rows_se"] or 0)
    return [line + (", and may well be as good." if is_close and best["profit"] > 0 else ".")]


def _side_effects(facts: Facts) -> list[str]:
    limits = {row["outcome"]: row for row in facts.table("guardrails", is_recommended=True)}
    lines = []
    for outcome, row in limits.items():
        measure, most = facts.measure(outcome), row["guardrail"]
        line = (
            f"For those treated, the harm to {facts.outcome(outcome)} is {measure.estimate(row, 'harm')}, "
            f"against a guardrail of {exactly(most, is_share=measure.is_share).size(most)}."
        )
        is_unsure = (row["ci_upper"] or 0) > most
        lines.append(line + " The range reaches past it, so watch this outcome." * is_unsure)
    return lines + [
        f"Take care: for those treated, it worsens {facts.outcome(row['outcome'])} by "
        f"{facts.measure(row['outcome']).size(row['harm'])}. That is not counted here."
        for row in facts.table("side_effects", is_clear=True)
        if row["outcome"] not in limits
    ]


def _send_list(facts: Facts) -> list[str]:
    sent: dict[str, int] = {}
    for row in facts.table("list_summary"):
        if row["status"] in ("send", "explored"):
            sent[row["send_arm"]] = sent.get(row["send_arm"], 0) + row["n"]
    offers = ", ".join(
        f"{facts.arm(arm)} to {people(n)}" for arm, n in sent.items() if arm in facts.arms
    )
    name = "audience.csv" if facts.has("audience") else "uplift__audience"
    line = f"The send list, {name}, gives {offers or 'nothing to anyone'}."
    if held := facts.statuses().get("held_back"):
        line += (
            f" It holds back a random {count(held)} more, so that the campaign can be measured; "
            "the figures above count them as treated."
        )
    return [line, *exclusions(facts.statuses())]

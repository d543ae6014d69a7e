"""The four answers of uplift__answers, in words. The terminal, the report and notebooks all show these."""

from __future__ import annotations

from typing import Literal, NamedTuple

from upliftdb.report.advice import advice
from upliftdb.report.facts import Facts, Row
from upliftdb.report.formatting import RATIO, count, percent, roughly

Tone = Literal["good", "neutral", "caution"]
KEY = "A range in brackets is a 95% interval: the true figure very likely lies inside it."
# These rows of uplift__checks say how the data was read. They test nothing.
NOTES = ("source", "join", "events", "learning")
_MOST_LINES = 6
_AMONG = {"ate": "", "att": " among those treated", "atc": " among those not treated"}
_HEADLINES: dict[str, tuple[str, Tone]] = {
    "yes": ("Yes.", "good"),
    "in_part": ("In part.", "good"),
    "no_clear_effect": ("No clear effect.", "neutral"),
    "mixed": ("Mixed results.", "caution"),
    "did_harm": ("No, it did harm.", "caution"),
    "cannot_say": ("The data cannot say.", "caution"),
    "none_found": ("No problem found.", "good"),
    "warnings": ("Read the warnings first.", "caution"),
    "not_randomised": ("Take care: treatment was not random.", "caution"),
    "other_outcomes_only": ("Not for the outcome that the decision rests on.", "neutral"),
    "no_evidence": ("No evidence that it does.", "neutral"),
    "not_tested": ("Not tested.", "neutral"),
}
_IF_NOT_RANDOMISED = {"yes": "It seems so.", "did_harm": "No, it seems to have done harm."}


class Answer(NamedTuple):
    question: str
    headline: str
    lines: list[str]
    tone: Tone = "neutral"


def answers(facts: Facts) -> list[Answer]:
    def worded(code: str, question: str, lines: list[str]) -> Answer:
        headline, tone = _HEADLINES[found := facts.answer(code)["answer"]]
        if code == "did_it_work" and facts.is_observational:
            headline = _IF_NOT_RANDOMISED.get(found, headline)
        return Answer(question, headline, lines, tone)

    action, *reasons = advice(facts)
    return [
        worded("did_it_work", "Did it work?", _what_happened(facts)),
        Answer("What should we do?", action, reasons),
        worded("does_targeting_help", "Does targeting help?", _targeting(facts)),
        worded("problems_found", "Were any problems found?", _problems(facts)),
    ]


def effect(facts: Facts, row: Row) -> str:
    """A row of uplift__headlines."""
    measure, arm = facts.measure(row["outcome"]), facts.arm(row["arm"])
    outcome = facts.outcome(row["outcome"])
    what = f"the rate of {outcome}" if row["is_binary"] else f"average {outcome} per person"
    what += _AMONG[row["estimand"]]
    if row["estimate"] is None:
        return f"The effect of {arm} on {outcome} cannot be estimated."
    before, after = measure.level(row["mean_untreated"]), measure.level(row["mean_treated"])
    change = measure.estimate(row, "estimate")
    if row["finding"] in ("unclear", "unknown"):
        return f"With {arm}, {what} showed no clear change: {after} against {before}, or {change}."
    if row["relative_lift"] is not None:
        change += f", or {percent(row['relative_lift'], signed=True)}"
    verb = "rose" if row["estimate"] > 0 else "fell"
    doubt = " Among this many comparisons, that may be chance." * (row["finding"] == "borderline")
    return f"With {arm}, {what} {verb} from {before} to {after}: {change}.{doubt}"


def _what_happened(facts: Facts) -> list[str]:
    # If there is no room for all, the clear findings come before the rest.
    ranked = sorted(
        facts.headlines,
        key=lambda r: (r["outcome"] != facts.decisive, r["finding"] not in ("better", "worse")),
    )
    shown = [row for row in facts.headlines if row in ranked[:_MOST_LINES]]
    lines = [effect(facts, row) for row in shown]
    if rest := len(ranked) - len(shown):
        lines.append(f"The report's charts and uplift__headlines have {rest} more.")
    for row in facts.table("effects", outcome=facts.decisive, estimand="late", is_headline=True)[
        :2
    ]:
        if row["estimate"] is not None:
            change = facts.measure(row["outcome"]).estimate(row, "estimate")
            lines.append(f"For those who took {facts.arm(row['arm'])} up, the effect is {change}.")
    outcomes = [*dict.fromkeys(row["outcome"] for row in shown)]
    ways = [
        f"{way} is better for {', '.join(map(facts.outcome, names))}"
        for way, more in (("higher", True), ("lower", False))
        if (names := [name for name in outcomes if facts.wants_more(name) == more])
    ]
    like = "similar people who had " * facts.is_observational
    lines.append(f"The comparison is with {like}{facts.control}; {' and '.join(ways)}.")
    windows = [
        f"{name} covers the {window['days']:g} days after assignment"
        for log in facts.settings.get("events", [])
        for name, window in log.get("after", {}).items()
        if name in outcomes
    ]
    if windows:
        lines.append(f"Here {', and '.join(windows)}.")
    if "rounds" in facts.settings:
        lines.append(
            "This is the effect in the pilot, whose people stand for all your customers. The model "
            "has also learned from the later lists."
        )
    return lines


def _problems(facts: Facts) -> list[str]:
    checks = facts.table("checks")
    warnings = [
        r["message"] for r in checks if r["status"] == "warn" and r["check_name"] not in NOTES
    ]
    warnings += [
        f"The raw gap in {facts.outcome(row['outcome'])} points the other way among people who are "
        f"alike in {row['feature']} (Simpson's paradox)."
        for row in facts.table("simpson", is_flagged=True)[:2]
    ]
    if len(warnings) > _MOST_LINES:
        rest = len(warnings) - _MOST_LINES
        warnings[_MOST_LINES:] = [f"The report's checks and uplift__checks have {rest} more."]
    if facts.is_observational:
        return [*_why_the_raw_gap_misleads(facts), *warnings]
    unchecked = ["whether the outcomes were recorded rightly"]
    if not facts.settings.get("features"):
        unchecked.insert(0, "whether the groups were alike beforehand (the study has no features)")
    if not {"shares", "assignment_probability"} & set(facts.settings["treatment"]):
        unchecked.insert(0, "whether the groups have their planned sizes (no plan was given)")
    n_passed = sum(row["status"] == "pass" and row["check_name"] not in NOTES for row in checks)
    passed = f"{'The other' if warnings else 'All'} {count(n_passed, 'check')} passed."
    return [*warnings, passed, f"Not checked: {'; '.join(unchecked)}."]


def _why_the_raw_gap_misleads(facts: Facts) -> list[str]:
    row = facts.headlines[0]
    pair = {"outcome": row["outcome"], "arm": row["arm"]}
    gap = facts.measure(row["outcome"]).change(facts.table("naive", **pair)[0]["uplift"])
    unlike = [
        r for r in facts.table("balance", arm=row["arm"], sample="raw") if abs(r["smd"] or 0) > 0.1
    ]
    features = [*dict.fromkeys(r["feature"] for r in sorted(unlike, key=lambda r: -abs(r["smd"])))]
    why = (
        f"That misleads, since they already differed in {', '.join(features[:3])}. "
        if features
        else ""
    )
    lines = [
        f"The raw gap in {facts.outcome(row['outcome'])} between those with {facts.arm(row['arm'])} and "
        f"those with {facts.control} is {gap}. {why}The effect above compares like with like, and "
        "holds only if the features capture why some were treated."
    ]
    for hidden in facts.table("sensitivity", **pair, estimand=row["estimand"]):
        if (hidden["e_value_interval"] or 1) > 1:
            lines.append(
                "Something unrecorded could leave the effect in doubt if it made both treatment and "
                f"the outcome {RATIO.level(hidden['e_value_interval'])} times as likely (the E-value of the interval)."
            )
        else:
            lines.append(
                "Even if nothing important went unrecorded, the true effect could be zero "
                "(the E-value of the interval is 1)."
            )
    return lines


def ranking(facts: Facts, verdict: Row) -> str:
    """A row of uplift__verdict."""
    outcome, arm = verdict["outcome"], verdict["arm"]
    if verdict["qini"] is None:
        return verdict["message"]
    moves = "raises" if facts.wants_more(outcome) else "lowers"
    about = f"those for whom {facts.arm(arm)} {moves} {facts.outcome(outcome)} most"
    if verdict["verdict"] != "targeting_helps":
        return f"The model did not clearly beat picking at random at finding {about}."
    tops = [
        f" For the 30% whom it ranks first, the effect is {facts.measure(outcome).estimate(row, 'uplift')}."
        for row in facts.table("curves", outcome=outcome, arm=arm, learner=verdict["learner"])
        if round(100 * row["share"]) == 30 and row["uplift"] is not None
    ]
    return f"Tested on people that it had not seen, the model finds {about}.{''.join(tops)}"


def _targeting(facts: Facts) -> list[str]:
    answer, advised = facts.answer("does_targeting_help")["answer"], facts.answer("what_to_do")
    own = facts.table("verdict", outcome=facts.decisive)
    if answer == "not_tested":
        return [own[0]["message"]]
    helped = facts.table("verdict", verdict="targeting_helps")
    helped.sort(key=lambda row: row["outcome"] != facts.decisive)
    lines = [ranking(facts, row) for row in helped[:3]]
    if answer == "yes":
        return (
            lines
            + {
                "treat_all": [
                    "Even so, leaving out those whom it ranks last is not expected to gain more. The "
                    "ranking matters if you can reach only some people."
                ],
                "treat_none": ["Even so, no list is expected to be worth sending."],
            }.get(advised["answer"], [])
            + [
                "That the ranking is real is surer than that the list pays, which is why its range includes 0."
            ]
            * (advised["answer"] == "follow_model" and advised["certainty"] == "undecided")
        )
    outcome = facts.outcome(facts.decisive)
    lines.insert(0, f"For {outcome}, the model did not clearly beat picking people at random.")
    if advised["answer"] in ("follow_model", "follow_rules"):
        lines.append(
            "The advice still picks people, because that is the best guess. It is not proven."
        )
    best = max(own, key=lambda row: (row["qini"] or 0) / (row["se"] or 1))
    if best["rows_needed"] and not helped:
        size = f"{roughly(best['rows_needed'])} people"
        lines.append(
            f"If people differ as much as they seem to, a study of about {size} would show it."
            if best["qini"] > (best["se"] or 0) / 2
            else f"There may be no difference to find. If there is, it would take at least {size}."
        )
    return lines

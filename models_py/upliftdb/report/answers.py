"""The four questions on the report's first screen, answered in plain words."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from upliftdb.report.advice import advice
from upliftdb.report.formatting import number
from upliftdb.report.wording import arm_name, between, goals, settings, some
from upliftdb.results.reader import Results

_ABOUT = {"ate": "", "att": " among those treated", "atc": " among those not treated"}


class Answer(NamedTuple):
    headline: str
    lines: list[str]
    tone: Literal["good", "neutral", "caution"] = "neutral"


def answers(results: Results) -> dict[str, Answer]:
    action, *reasons = advice(results)
    return {
        "Did it work?": _did_it_work(results),
        "Can it be trusted?": _can_it_be_trusted(results),
        "Does targeting help?": _does_targeting_help(results),
        "What should we do?": Answer(action, reasons),
    }


def _did_it_work(results: Results) -> Answer:
    # The ATE, or else the first estimand that the data supports.
    headlines: dict[tuple[str, str], dict[str, Any]] = {}
    for row in results.rows("from uplift__effects where is_headline"):
        if headlines.get((row["outcome"], row["arm"]), {}).get("estimate") is None:
            headlines[row["outcome"], row["arm"]] = row
    goal = goals(results)
    rows = headlines.values()
    # The one-word answer allows for the number of comparisons, as a single line does not.
    sure = [_clear_sign(row) * ((row["p_value"] or 0) * len(rows) < 0.05) for row in rows]
    signs = [sign * goal[row["outcome"]] for sign, row in zip(sure, rows, strict=True)]
    lines = some([_effect(row) for row in rows])
    if sure != [_clear_sign(row) for row in rows]:
        lines.append(
            f"Among {len(rows)} comparisons, an interval that barely misses 0 may be chance."
        )
    if min(signs) < 0:
        return Answer("Mixed results." if max(signs) > 0 else "No, it did harm.", lines, "caution")
    if max(signs) == 0:
        return Answer("No clear effect.", lines)
    return Answer("Yes." if min(signs) > 0 else "In part.", lines, "good")


def _clear_sign(row: dict[str, Any]) -> int:
    return 0 if row["ci_lower"] is None else (row["ci_lower"] > 0) - (row["ci_upper"] < 0)


def _effect(row: dict[str, Any]) -> str:
    arm, outcome, about = arm_name(row["arm"], True), row["outcome"], _ABOUT[row["estimand"]]
    estimate, low, high = row["estimate"], row["ci_lower"], row["ci_upper"]
    if estimate is None:
        return f"{arm} has an effect on {outcome} that cannot be estimated."
    if not _clear_sign(row):
        change = number(estimate, signed=True)
        return f"{arm} had no clear effect on {outcome}{about}: {change}{between(low, high)}."
    verb, ends = "raised" if estimate > 0 else "lowered", sorted([abs(low), abs(high)])
    start = f", from {number(row['mean_untreated'])}"
    return f"{arm} {verb} {outcome} by {number(abs(estimate))}{about}{start}{between(*ends)}."


def _can_it_be_trusted(results: Results) -> Answer:
    checks = results.rows("from uplift__checks where check_name not in ('learning', 'source')")
    warnings = [row["message"] for row in checks if row["status"] == "warn"]
    warnings += [
        f"Simpson's paradox: the naive gap in {row['outcome']} reverses within {row['feature']}."
        for row in results.rows("from uplift__simpson where is_flagged limit 2")
    ]
    if settings(results).get("design") == "observational":
        caveat = "The figures hold only if the features capture why some units were treated."
        return Answer("Only with care: it was not random.", some([caveat, *warnings]), "caution")
    if warnings:
        return Answer("Read the warnings first.", some(warnings), "caution")
    passed = f"All {len(checks)} checks of the data and the design pass."
    if not settings(results).get("features"):
        unchecked = "With no features, it could not be checked that the arms are alike."
        return Answer("Yes, if treatment was random.", [passed, unchecked])
    return Answer("Yes.", [passed], "good")


def _does_targeting_help(results: Results) -> Answer:
    verdicts = results.rows("from uplift__verdict")
    tested = [row for row in verdicts if row["qini"] is not None]
    helped: dict[str, list[str]] = {}
    for row in tested:
        if row["verdict"] == "targeting_helps":
            helped.setdefault(row["arm"], []).append(row["outcome"])
    if not tested:
        return Answer("Not tested.", [verdicts[0]["message"]])
    if not helped:
        plain = "In the test set, the model did not clearly beat picking at random."
        return Answer(
            "No evidence that it does.", [tested[0]["message"] if len(tested) == 1 else plain]
        )
    if len(tested) == 1:
        return Answer("Yes.", [tested[0]["message"]], "good")
    lines = [
        f"The model finds who responds best to {arm_name(arm)}, for {', '.join(outcomes)}."
        for arm, outcomes in helped.items()
    ]
    count = sum(map(len, helped.values()))
    if count == len(tested):
        return Answer("Yes.", some(lines), "good")
    lines = [*some(lines), "Elsewhere it did not clearly beat picking at random."]
    decisive = results.rows("select outcome from uplift__policies")[0]["outcome"]
    if not any(decisive in outcomes for outcomes in helped.values()):
        return Answer(f"No evidence for {decisive}, which the decision rests on.", lines)
    return Answer(
        f"Yes for {decisive}, and in {count} of {len(tested)} cases in all.", lines, "good"
    )

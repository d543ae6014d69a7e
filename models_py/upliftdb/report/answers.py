"""The four questions on the report's first screen, answered in plain words."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Literal

from upliftdb.formatting import number
from upliftdb.results import Results

_ABOUT = {"ate": "", "att": " among those treated", "atc": " among those not treated"}
_MOST_LINES = 6


@dataclass(frozen=True)
class Answer:
    question: str
    headline: str
    lines: list[str]
    tone: Literal["good", "neutral", "caution"]


def answers(results: Results) -> list[Answer]:
    headline, *lines = _advice(results)
    advice = Answer("What should we do?", headline, lines, "neutral")
    return [
        _did_it_work(results),
        _can_it_be_trusted(results),
        _does_targeting_help(results),
        advice,
    ]


def recommendation(results: Results) -> str:
    return "Recommendation: " + " ".join(_advice(results))


def _settings(results: Results) -> dict[str, Any]:
    (run,) = results.rows(
        "from uplift__runs where run_id = (select run_id from uplift__naive limit 1)"
    )
    return json.loads(run["settings"])


def _goals(results: Results) -> dict[str, int]:
    outcomes = _settings(results)["outcomes"]
    return {each["column"]: -1 if each.get("goal") == "decrease" else 1 for each in outcomes}


def _range(low: float | None, high: float | None) -> str:
    return "" if low is None else f" (95% interval {number(low)} to {number(high)})"


def _some(lines: list[str]) -> list[str]:
    rest = [f"{len(lines) - _MOST_LINES} more are below."] if len(lines) > _MOST_LINES else []
    return lines[:_MOST_LINES] + rest


def _did_it_work(results: Results) -> Answer:
    headlines: dict[tuple[str, str], dict[str, Any]] = {}
    for row in results.rows("from uplift__effects where is_headline"):
        if headlines.get((row["outcome"], row["arm"]), {}).get("estimate") is None:
            headlines[row["outcome"], row["arm"]] = row
    goals, lines, signs = _goals(results), [], []
    for (outcome, arm), row in headlines.items():
        low, high, about = row["ci_lower"], row["ci_upper"], _ABOUT[row["estimand"]]
        sign = 0 if low is None else (low > 0) - (high < 0)
        signs.append(sign * goals[outcome])
        if row["estimate"] is None:
            lines.append(f"{arm}: the effect on {outcome} cannot be estimated.")
        elif sign:
            verb, ends = "raised" if sign > 0 else "lowered", sorted([abs(low), abs(high)])
            lines.append(
                f"{arm} {verb} {outcome} by {number(abs(row['estimate']))} a unit{about}{_range(*ends)}."
            )
        else:
            change = number(row["estimate"], signed=True)
            lines.append(
                f"{arm} had no clear effect on {outcome}{about}: {change}{_range(low, high)}."
            )
    if min(signs) < 0:
        return Answer(
            "Did it work?",
            "Mixed results." if max(signs) > 0 else "No, it did harm.",
            _some(lines),
            "caution",
        )
    if max(signs) == 0:
        return Answer("Did it work?", "No clear effect.", _some(lines), "neutral")
    return Answer("Did it work?", "Yes." if min(signs) > 0 else "In part.", _some(lines), "good")


def _can_it_be_trusted(results: Results) -> Answer:
    question = "Can it be trusted?"
    checks = results.rows("from uplift__checks where check_name != 'learning'")
    warnings = [row["message"] for row in checks if row["status"] == "warn"]
    warnings += [
        f"The naive difference in {row['outcome']} reverses within {row['feature']} (Simpson's paradox)."
        for row in results.rows("from uplift__simpson where is_flagged limit 2")
    ]
    if _settings(results).get("design") == "observational":
        lines = [
            "Treatment was not random. The figures hold only if the features capture why units were treated."
        ]
        return Answer(question, "Only with care.", _some(lines + warnings), "caution")
    if warnings:
        return Answer(question, "Read the warnings first.", _some(warnings), "caution")
    lines = [f"The study is randomised, and all {len(checks)} checks of its data and design pass."]
    return Answer(question, "Yes.", lines, "good")


def _does_targeting_help(results: Results) -> Answer:
    question, verdicts = "Does targeting help?", results.rows("from uplift__verdict")
    helped = [row for row in verdicts if row["verdict"] == "targeting_helps"]
    if all(row["p_value"] is None and row["smallest_detectable_qini"] is None for row in verdicts):
        return Answer(question, "Not tested.", [verdicts[0]["message"]], "neutral")
    if len(verdicts) == 1:
        headline = "Yes." if helped else "No evidence that it does."
        return Answer(question, headline, [verdicts[0]["message"]], "good" if helped else "neutral")
    lines = [
        f"The model finds who responds best to {row['arm']}, for {row['outcome']}."
        for row in helped
    ]
    if len(helped) == len(verdicts):
        return Answer(question, "Yes.", _some(lines), "good")
    rest = "Elsewhere it" if helped else "The model"
    lines = [*_some(lines), f"{rest} did not clearly beat picking at random."]
    if helped:
        lines.append(f"Each of the {len(verdicts)} tests has a 5% chance of a false yes.")
    headline = (
        f"In {len(helped)} of {len(verdicts)} cases." if helped else "No evidence that it does."
    )
    return Answer(question, headline, lines, "good" if helped else "neutral")


def _advice(results: Results) -> list[str]:
    policies = results.rows("from uplift__policies")
    policy = next(row for row in policies if row["is_recommended"])
    name, has_money = policy["policy"], "economics" in _settings(results)
    if len(policies) == 1:
        return [
            "No recommendation.",
            "The data cannot say what treatment does for most of these units.",
        ]
    if name == "treat_none":
        headline = "Treat nobody."
        lines = ["On the training rows, no policy was clearly worth its cost."]
    else:
        share = f"{policy['share_treated']:.0%}"
        who = "everyone" if policy["share_treated"] > 0.9999 else f"a random {share}"
        headline = (
            f"Treat the {share} that the model picks."
            if name == "targeted"
            else f"Give {name[4:]} to {who}."
        )
        if name == "targeted" and who == "everyone":
            headline = "Give each unit the arm that the model picks."
        lines = [_worth(results, policy, has_money)]
    rivals = [row for row in policies if row["policy"].startswith(("all:", "treat_none"))]
    best = max(rivals, key=lambda row: row["profit"] or 0)
    if name == "targeted" and best["targeted_lead"] is not None:
        rival = (
            "treating nobody"
            if best["policy"] == "treat_none"
            else f"giving {best['policy'][4:]} to everyone"
        )
        lead = best["targeted_lead"]
        lines.append(
            f"On the test set that is {number(abs(lead))} {'more' if lead >= 0 else 'less'} than {rival}"
            + (
                ", a gap within chance."
                if (best["lead_ci_lower"] or 0) * (best["lead_ci_upper"] or 0) <= 0
                else "."
            )
        )
    elif any(row["policy"] == "targeted" for row in policies):
        lines.append("On the training rows, targeting did not clearly do better.")
    return [
        headline,
        *lines,
        *([] if has_money else ["No costs are counted; add `economics` for profit."]),
    ]


def _worth(results: Results, policy: dict[str, Any], has_money: bool) -> str:
    prefix = "" if policy["profit_all_rows"] is None else "all_rows_"
    value = policy["profit_all_rows" if prefix else "profit"]
    ends = _range(policy[f"{prefix}ci_lower"], policy[f"{prefix}ci_upper"])
    units = results.rows(
        "select sum(n)::bigint as n from uplift__row_counts where reason = 'used'"
    )[0]["n"]
    if has_money:
        return f"For {units:,} units, that is worth {number(value)} in profit{ends}."
    direction = "more" if _goals(results)[policy["outcome"]] > 0 else "less"
    return f"For {units:,} units, that means {number(value)} {direction} {policy['outcome']}{ends}."

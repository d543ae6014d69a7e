"""The recommended policy and its worth, in plain words."""

from __future__ import annotations

from typing import Any

from upliftdb.report.formatting import number
from upliftdb.report.wording import arm_name, between, goals, has_prices, settings
from upliftdb.results.reader import Results

Policy = dict[str, Any]
_EXCLUDED = {
    "ineligible": "not eligible",
    "outside_study": "unlike any that the study could compare",
}


def advice(results: Results) -> list[str]:
    """What to do, then the sentences that support it."""
    policies = results.rows("from uplift__policies")
    if len(policies) == 1:
        return ["No recommendation.", "The data cannot say what treatment does for most units."]
    policy = next(row for row in policies if row["is_recommended"])
    has_money = has_prices(results)
    counts = results.rows("select status, sum(n)::bigint as n from uplift__list_summary group by 1")
    excluded = exclusions({row["status"]: row["n"] for row in counts})
    budget = settings(results).get("economics", {}).get("budget")
    blankets = {
        row["policy"]: _blanket(row, budget) for row in policies if row["policy"].startswith("all:")
    }
    share = _listed_share(results) if policy["policy"] == "targeted" else 0
    action = _action(policy, share, blankets, bool(excluded))
    lines = [action, _worth(results, policy, has_money)]
    if policy["certainty"] == "undecided":
        lines[0] = f"Undecided. The likelier choice: {action[0].lower()}{action[1:]}"
        lines.append(_rows_needed(results, policy))
    if policy["policy"] == "targeted":
        lines += _lead(policies, blankets)
    elif policy["policy"] in blankets:
        lines += _close_second(policy, policies)
        if any(row["policy"] == "targeted" for row in policies):
            lines.append("Choosing among the units is not expected to do better.")
    lines += [
        f"It worsens {row['outcome']} by {number(row['harm'])} for each treated unit."
        for row in results.rows("from uplift__side_effects where is_clear")
    ]
    lines += excluded
    moved = results.rows(
        "select sum(n)::bigint as n from uplift__list_summary where send_arm != best_arm"
    )
    if count := moved[0]["n"]:
        lines.append(
            f"To measure the campaign, the send list departs from this for a random {count:,} units."
        )
    return lines if has_money else [*lines, "No costs are counted; add `economics` for profit."]


def exclusions(statuses: dict[str, int]) -> list[str]:
    """A sentence for each reason that a send list has for leaving units out."""
    return [
        f"{count:,} {'unit gets' if count == 1 else 'units get'} nothing for being {reason} "
        f"(status {status})."
        for status, reason in _EXCLUDED.items()
        if (count := statuses.get(status))
    ]


def _blanket(policy: Policy, budget: float | None) -> str:
    share = policy["share_treated"]
    if share > 1 - 1e-9:
        who = "everyone"
    elif budget is not None and policy["planned_cost"] > budget - 1e-5:
        who = f"a random {share:.0%}"
    else:
        who = "all who may be treated"
    return f"{arm_name(policy['policy'].removeprefix('all:'))} to {who}"


def _listed_share(results: Results) -> float:
    """The share of the send list that the final model picks, which the test rows only approximate."""
    picked = (
        "select sum(n * (expected_profit > 0)::int) / sum(n) as share from uplift__list_summary"
    )
    return results.rows(picked)[0]["share"]


def _action(policy: Policy, share: float, blankets: dict[str, str], has_exclusions: bool) -> str:
    if policy["policy"] == "treat_none":
        return "Treat nobody."
    if policy["policy"] == "rules":
        return "Follow the rules."
    if policy["policy"] != "targeted":
        return f"Give {blankets[policy['policy']]}."
    if share >= 0.995:
        who = "each unit that may be treated" if has_exclusions else "each unit"
        return f"Give {who} the arm that the model picks."
    return f"Treat the {f'{share:.0%}' if share >= 0.01 else 'few'} that the model picks."


def _worth(results: Results, policy: Policy, has_money: bool) -> str:
    if policy["policy"] == "treat_none":
        return "No way of treating these units is expected to " + ("pay." if has_money else "help.")
    prefix = "" if policy["profit_all_rows"] is None else "all_rows_"
    value = number(policy["expected_profit"])
    ends = between(policy[f"{prefix}ci_lower"], policy[f"{prefix}ci_upper"])
    direction = "more" if goals(results)[policy["outcome"]] > 0 else "less"
    gain = f"{value} in profit" if has_money else f"{value} {direction} {policy['outcome']}"
    who = f"{_units(results):,} units"
    if settings(results).get("weight"):
        who = f"the population that the {who} stand for,"
    return f"For {who} expect {gain}{ends}."


def _units(results: Results) -> int:
    return results.rows("select sum(n)::bigint as n from uplift__list_summary")[0]["n"]


def _rows_needed(results: Results, policy: Policy) -> str:
    doubt = "The data cannot tell whether treating is better than doing nothing."
    if policy["rows_needed"] > 100 * _units(results):
        return f"{doubt} The two are so close that no practical study would."
    rows = round(policy["rows_needed"], 2 - len(str(policy["rows_needed"])))
    more = ", with as many times the clusters," if settings(results).get("cluster") else ""
    return f"{doubt} A study of about {rows:,} rows{more} would."


def _close_second(policy: Policy, policies: list[Policy]) -> list[str]:
    others = [row for row in policies if row["profit_all_rows"] is not None and row is not policy]
    others = [row for row in others if row["expected_profit"] > 0]
    second = max(others, key=lambda row: row["expected_profit"], default=None)
    if not second or policy["profit_all_rows"] - second["profit_all_rows"] > 2 * (
        second["all_rows_se"] or 0
    ):
        return []
    return [f"{arm_name(second['policy'].removeprefix('all:'), True)} may well be as good."]


def _lead(policies: list[Policy], blankets: dict[str, str]) -> list[str]:
    rivals = [row for row in policies if row["policy"] in (*blankets, "treat_none")]
    best = max(rivals, key=lambda row: row["profit"] or 0)
    if (lead := best["targeted_lead"]) is None:
        return []
    rival = (
        "treating nobody"
        if best["policy"] == "treat_none"
        else f"giving {blankets[best['policy']]}"
    )
    is_clear = (best["lead_ci_lower"] or 0) * (best["lead_ci_upper"] or 0) > 0
    gap = f"{number(abs(lead))} {'more' if lead >= 0 else 'less'}"
    return [
        f"On the test rows, the model earned {gap} than {rival}{'' if is_clear else ', a gap within chance'}."
    ]

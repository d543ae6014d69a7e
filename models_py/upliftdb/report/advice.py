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
    counts = results.rows("select status, count(*) as n from uplift__audience group by status")
    excluded = exclusions({row["status"]: row["n"] for row in counts})
    budget = settings(results).get("economics", {}).get("budget")
    blankets = {
        row["policy"]: _blanket(row, budget) for row in policies if row["policy"].startswith("all:")
    }
    lines = [_action(policy, blankets, bool(excluded)), _worth(results, policy, has_money)]
    if policy["policy"] == "targeted":
        lines += _lead(policies, blankets)
    elif any(row["policy"] == "targeted" for row in policies):
        lines.append("On the training rows, targeting did not clearly do better.")
    lines += excluded
    moved = results.rows("select count(*) as n from uplift__audience where send_arm != best_arm")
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


def _action(policy: Policy, blankets: dict[str, str], has_exclusions: bool) -> str:
    if policy["policy"] == "treat_none":
        return "Treat nobody."
    if policy["policy"] != "targeted":
        return f"Give {blankets[policy['policy']]}."
    if policy["share_treated"] >= 0.995:
        who = "each unit that may be treated" if has_exclusions else "each unit"
        return f"Give {who} the arm that the model picks."
    return f"Treat the {policy['share_treated']:.0%} that the model picks."


def _worth(results: Results, policy: Policy, has_money: bool) -> str:
    if policy["policy"] == "treat_none":
        return "No blanket policy came out ahead on the training rows."
    prefix = "" if policy["profit_all_rows"] is None else "all_rows_"
    value = number(policy["profit_all_rows" if prefix else "profit"])
    ends = between(policy[f"{prefix}ci_lower"], policy[f"{prefix}ci_upper"])
    units = results.rows("select count(*) as n from uplift__units")[0]["n"]
    direction = "more" if goals(results)[policy["outcome"]] > 0 else "less"
    gain = f"{value} in profit" if has_money else f"{value} {direction} {policy['outcome']}"
    basis = "all rows" if prefix else "the test set"
    doubt = "" if (policy[f"{prefix}ci_lower"] or 0) > 0 else " The gain is not clearly above 0."
    who = f"{units:,} units"
    if settings(results).get("weight"):
        who = f"the population that the {who} stand for,"
    return f"For {who} that means {gain}{ends}, as measured on {basis}.{doubt}"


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
    return [f"That is {gap} than {rival}{'' if is_clear else ', a gap within chance'}."]

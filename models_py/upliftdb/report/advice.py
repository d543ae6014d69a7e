"""The recommended policy and its worth, in plain words."""

from __future__ import annotations

from typing import Any

from upliftdb.report.formatting import number
from upliftdb.report.wording import arm_name, between, goals, has_prices
from upliftdb.results.reader import Results

Policy = dict[str, Any]


def advice(results: Results) -> list[str]:
    """What to do, then the sentences that support it."""
    policies = results.rows("from uplift__policies")
    if len(policies) == 1:
        return ["No recommendation.", "The data cannot say what treatment does for most units."]
    policy = next(row for row in policies if row["is_recommended"])
    has_money = has_prices(results)
    lines = [_action(policy), _worth(results, policy, has_money)]
    if policy["policy"] == "targeted":
        lines += _lead(policies)
    elif any(row["policy"] == "targeted" for row in policies):
        lines.append("On the training rows, targeting did not clearly do better.")
    moved = results.rows("select count(*) as n from uplift__audience where send_arm != best_arm")
    if count := moved[0]["n"]:
        lines.append(
            f"To measure the campaign, the send list departs from this for a random {count:,} units."
        )
    return lines if has_money else [*lines, "No costs are counted; add `economics` for profit."]


def _blanket(policy: Policy) -> str:
    share = policy["share_treated"]
    who = "everyone" if share > 0.9999 else f"a random {share:.0%}"
    return f"{arm_name(policy['policy'].removeprefix('all:'))} to {who}"


def _action(policy: Policy) -> str:
    if policy["policy"] == "treat_none":
        return "Treat nobody."
    if policy["policy"] != "targeted":
        return f"Give {_blanket(policy)}."
    if policy["share_treated"] >= 0.995:
        return "Give each unit the arm that the model picks."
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
    return f"For {units:,} units that means {gain}{ends}, as measured on {basis}.{doubt}"


def _lead(policies: list[Policy]) -> list[str]:
    blankets = [row for row in policies if row["policy"].startswith(("all:", "treat_none"))]
    best = max(blankets, key=lambda row: row["profit"] or 0)
    if (lead := best["targeted_lead"]) is None:
        return []
    rival = "treating nobody" if best["policy"] == "treat_none" else f"giving {_blanket(best)}"
    is_clear = (best["lead_ci_lower"] or 0) * (best["lead_ci_upper"] or 0) > 0
    gap = f"{number(abs(lead))} {'more' if lead >= 0 else 'less'}"
    return [f"That is {gap} than {rival}{'' if is_clear else ', a gap within chance'}."]

"""An experiment's plan, in words."""

from __future__ import annotations

from typing import Any

from upliftdb.report.formatting import Measure, percent, roughly


def plan_sentences(plan: dict[str, Any]) -> list[str]:
    """From the row of `upliftdb.plan`."""
    baseline, lift = plan["baseline"], plan["lift"]
    measure = Measure.known_to(lift / 10, bool(plan["is_binary"]))
    change = measure.change(lift)
    if plan["relative_lift"] is not None:
        change += f" ({percent(plan['relative_lift'], signed=True)})"
        change += f", from {measure.level(baseline)} to {measure.level(baseline + lift)}"
    arms = "the treated arm" if plan["arms"] == 1 else f"each of {plan['arms']} treated arms"
    clusters = f", in {plan['clusters']:,} clusters" if plan["clusters"] else ""
    outcome = f" in {plan['outcome']}" if plan["outcome"] else ""
    lines = [
        f"{plan['rows']:,} rows{clusters}: {plan['control_rows']:,} in the control and "
        f"{plan['rows_per_arm']:,} in {arms}.",
        f"That detects a change{outcome} of {change}, {percent(plan['power'])} of the time. "
        f"Where nothing works, the chance of {'a' if plan['arms'] == 1 else 'any'} false alarm is "
        f"{100 * plan['alpha']:g}%.",
    ]
    if needed := plan["rows_needed_for_targeting"]:
        lines.append(
            f"To show that targeting helps takes about {roughly(needed)} rows in the past study's "
            "design, if customers differ as much as they seemed to there. That figure may be out "
            "by half or double, and by more if that study found no evidence."
        )
    return lines

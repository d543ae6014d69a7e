"""How a stored model did on a later campaign, in words."""

from __future__ import annotations

from upliftdb.report.facts import Facts

_STATUS = {
    "holds": "The model holds",
    "weakened": "The model has weakened",
    "too_few_rows": "There are too few rows to say whether the model holds",
}


def campaign_sentences(facts: Facts, fingerprint: str) -> list[str]:
    rows = facts.table("monitoring", run_id=facts.run["run_id"], fingerprint=fingerprint)
    lines = []
    for row in rows:
        measure = facts.measure(row["outcome"])
        who, part = ("the people it picks", "chosen_") if row["n_chosen"] else ("everyone", "")
        line = (
            f"{_STATUS[row['status']]} in the campaign '{row['campaign']}' "
            f"({facts.about(row['outcome'], row['arm'])}). "
            f"For {who} it promised {measure.change(row[f'{part}promised_uplift'])}, and the campaign "
            f"measured {measure.estimate(row, f'{part}realised_uplift', part)}."
        )
        if facts.has_prices and row["profit"] is not None:
            line += (
                f" That is a profit of {facts.money.total(row, 'profit', 'profit_')}, against "
                f"{facts.money.level(row['promised_profit'])} promised."
            )
        lines.append(line)
    if rows[0]["drifted_features"]:
        lines.append(f"These features have drifted since training: {rows[0]['drifted_features']}.")
    if any(row["status"] == "weakened" for row in rows):
        lines.append(
            "Your customers have changed. Run a new pilot, and train on that, before you send the next list."
        )
    return lines

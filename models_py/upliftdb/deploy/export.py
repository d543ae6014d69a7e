"""What the exported query reads, and what its heading tells the reader."""

from __future__ import annotations

import textwrap
from typing import Any

from upliftdb.deploy.dialects import columns_in
from upliftdb.engines.database import literal
from upliftdb.errors import listing
from upliftdb.study.schema import Study
from upliftdb.study.selection import where_roles

_TODAY = "floor((epoch_us(cast(current_date as timestamp)) - epoch_us(timestamp '{}')) / 864e8)"


def export_plan(study: Study, plan: dict[str, Any], typed: list[str]) -> dict[str, Any]:
    """For macros/export, from the plan for scoring and the columns that training typed."""
    assert study.score
    rule = plan["eligibility"]
    # The customers of a later campaign have no arm, outcome or wave yet.
    if not study.audience.eligible and set(where_roles(study).values()) - {"feature", "other"}:
        rule = None
    derive = rule["derive"] if rule else plan["derive"]
    labels = [*study.unit_id, *filter(None, [study.cluster]), *study.categorical]
    expressions = [*derive.values(), *([rule["sql"]] if rule else [])]
    used = [*plan["required"], *filter(None, [study.cluster])]
    used += [name for sql in expressions for name in columns_in(sql)]
    spellings = {name.lower(): name for name in [*reversed(used), *typed, *study.columns()]}
    derived, days = {name.lower() for name in derive}, plan["days_since_study"]
    if study.assigned_at:
        now = (
            f"timestamp '{plan['as_of']}'"
            if study.score.as_of
            else "cast(current_date as timestamp)"
        )
        days = f"floor(epoch_us({now}) / 864e8) - (select typical_day from campaign_time)"
    elif days is not None and not study.score.as_of:
        days = _TODAY.format(study.source.as_of)
    salt = study.audience.salt
    return {
        "columns": [spellings[n] for n in dict.fromkeys(map(str.lower, used)) if n not in derived],
        "labels": labels,
        "derive": derive,
        "eligible": rule["sql"] if rule else "true",
        "days_moved": None if days is None else str(days),
        "salt": literal(salt) if salt else "cast(current_date as string)",
    }


def notes(
    study: Study, export: dict[str, Any], profile: list[dict[str, Any]], cut_off: dict[str, Any]
) -> list[str]:
    """What the reader of the query has to know. `profile` has the rows of stg_uplift__columns."""
    used = [row for row in profile if row["column_name"] in export["columns"]]
    dates = [row["column_name"] for row in used if row["kind"] == "date"]
    cleaned = [
        row["column_name"]
        for row in used
        if (row["kind"] in ("number", "whole") and not row["is_plain"])
        or (row["kind"] == "date" and row["date_order"])
    ]
    found = [f"It reads typed columns, and cleans no text: {listing(export['columns'], 2000)}."]
    if cleaned:
        found.append(
            f"The study's data needed text cleaning in {listing(cleaned, 2000)}. Here those columns "
            "must already be numbers or dates."
        )
    if made := [name for log in study.events for name in log.before if name in export["columns"]]:
        found.append(
            f"It reads no event log: the table must hold {listing(made, 2000)}, made as the study's windows are."
        )
    if study.where and not study.audience.eligible:
        applies = "is not applied" if export["eligible"] == "true" else "decides who may be treated"
        found.append(f"The study's `where` {applies}. Set audience.eligible to choose otherwise.")
    if dates and export["days_moved"] is None:
        found.append(
            "Dates are scored by how long ago they were. If they have moved on by an unclear amount, "
            "every row is outside_study. Set source.as_of in the study to count from today instead."
        )
    if not study.unit_id:
        found.append("The study has no unit_id, so rows are numbered in no fixed order.")
    if study.audience.max_size:
        found.append(
            f"The most that may be sent, {study.audience.max_size:,}, has become a cut-off. It picks that many of the "
            "study's customers, and more from a larger table."
        )
    if study.economics.budget is not None:
        found.append(
            f"The budget of {study.economics.budget:,.10g} has become a cut-off: an offer must bid "
            f"{cut_off['price']:.6g} for each 1 that it costs, and {cut_off['share_at_price']:.1%} of "
            "those exactly at it are drawn. It spends the budget on the study's customers, and more "
            "on a larger table."
        )
    if not study.audience.salt:
        found.append("The hold-back is drawn from the day's date, which the column salt records.")
    return found


def heading(lines: list[str]) -> str:
    """As SQL comments, out of which no text of the user's can break."""
    wrapped = (part for line in lines for part in textwrap.wrap(" ".join(line.split()), 110))
    return "".join(f"-- {part.replace('${', '$ {').rstrip(chr(92))}\n" for part in wrapped)

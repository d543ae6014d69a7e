"""What is worth saying about a send list that was just made."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from upliftdb.report.formatting import RATIO, count, percent

_EXCLUDED = {
    "ineligible": "not eligible",
    "outside_study": "unlike any that the study could compare",
}


def exclusions(statuses: dict[str, int]) -> list[str]:
    """A sentence for each reason that a send list has for leaving people out."""
    return [
        f"{count(n, 'person gets', 'people get')} nothing for being {reason} (status {status})."
        for status, reason in _EXCLUDED.items()
        if (n := statuses.get(status))
    ]


def drift_notes(drift: list[dict[str, Any]]) -> list[str]:
    """From the rows of uplift__drift."""
    notes = [
        f"The dates in '{row['feature']}' have moved on by {row['days_moved']:,} days. Each is "
        "scored by how long ago it was, as in the study."
        for row in drift
        if row["days_moved"]
    ]
    notes += [
        f"Some rows have values of '{row['feature']}' that the study never held."
        for row in drift
        if row["is_outside_study"]
    ]
    notes += [
        f"Warning: '{row['feature']}' has drifted since training (stability index {RATIO.level(row['psi'])})."
        + (
            f" It is missing in {percent(row['share_missing'])} of rows."
            if row["share_missing"]
            else ""
        )
        for row in drift
        if row["has_drifted"]
    ]
    return notes + [
        f"Warning: {row['n_unseen']:,} rows have an unseen level of '{row['feature']}', such as "
        f"'{row['unseen_example'][:60]}'. They are scored as unknown."
        for row in drift
        if row["n_unseen"]
    ]


def kept_list_notes(kept: Path | None) -> list[str]:
    return [f"The list that this one replaces is kept as {kept}"] if kept else []

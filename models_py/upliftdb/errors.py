"""The error that a user can fix, and helpers for wording it."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from typing import Any


class StudyError(Exception):
    """A bad study, bad input or a failed check. The message names the cause and the fix."""


def suggestion(name: str, choices: Iterable[str]) -> str:
    """' Did you mean ...?' for the nearest choice, or nothing when none is near."""
    nearest = difflib.get_close_matches(name, list(choices), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def listing(names: Iterable[str], most: int = 15) -> str:
    """Quoted names, cut short so that a message stays readable."""
    quoted = [f"'{name[:60]}'" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def raise_findings(findings: Iterable[Mapping[str, Any]]) -> None:
    """Raise the messages of the findings that fail, if there are any."""
    failed = [row["message"] for row in findings if row.get("status", "fail") == "fail"]
    if failed:
        rest = [f"... and {len(failed) - 8} more."] if len(failed) > 8 else []
        raise StudyError("\n".join(failed[:8] + rest))

"""What a study's `where` reads, which tells whether it may rightly keep the arms unevenly."""

from __future__ import annotations

import re

from upliftdb.study.schema import Study, identifiers

# Columns that say which experiment a row was in. `best_arm` does so in a send list.
_DESIGN = re.compile(
    r"best_arm|assigned_at|(campaign|experiment|wave|phase|round|batch|cohort|week|month)"
    r"([ _.]?(id|name|no|number|code|date))?"
)


def where_roles(study: Study) -> dict[str, str]:
    """The role of each word in `where`, in lower case: outcome, treatment, design, feature or other.

    A derived column with no role stands for what it is derived from. Some words are not columns.
    """
    named = {
        "feature": study.features,
        "design": [*study.treatment.strata, study.assigned_at or ""],
        "treatment": [study.treatment.column],
        "outcome": [
            *(outcome.column for outcome in study.outcomes),
            *(n for log in study.events for n in log.after),
        ],
    }
    roles = {name.lower(): role for role, names in named.items() for name in names}
    words = _words(study.where or "")
    for name, sql in reversed(study.derive.items()):
        if name.lower() in words and name.lower() not in roles:
            words = (words - {name.lower()}) | _words(sql)
    for word in filter(_DESIGN.fullmatch, words):
        if roles.get(word) in (None, "feature"):
            roles[word] = "design"
    return {word: roles.get(word, "other") for word in sorted(words)}


def _words(sql: str) -> set[str]:
    return {word.lower() for word in identifiers([sql])}

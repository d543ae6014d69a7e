"""The draft as it is written: settings with their comments, and the questions that remain."""

from __future__ import annotations

import json
import re

from upliftdb.study.drafting.column import Column
from upliftdb.study.sections import Source

_ORDER = (
    *(
        "questions",
        "name",
        "source",
        "unit_id",
        "assigned_at",
        "cluster",
        "weight",
        "design",
        "treatment",
    ),
    *("join", "events", "derive", "outcomes", "features", "categorical"),
)
_HEADINGS = {
    "questions": "  # the study does not run until you have settled and deleted each one",
    "outcomes": "  # from AFTER treatment, the main one first; to reduce one, {column: NAME, goal: decrease}",
    "features": "  # a guess: keep only what was known BEFORE treatment",
}


class Page:
    def __init__(self, columns: list[Column]) -> None:
        # The columns that have no role yet, in the file's order.
        self.free = list(columns)
        self._names = {column.name.casefold() for column in columns}
        self._settings: list[str] = []
        self._lines: dict[str, list[str]] = {}

    @classmethod
    def of(cls, source: Source, columns: list[Column]) -> Page:
        page = cls(columns)
        page.set("name", stem(source)[:100] or "study")
        page.set("source", place(source))
        return page

    def add_lines(self, section: str, lines: list[tuple[str, object, str]]) -> None:
        """Nested settings: each line's start and key, any value, and a comment."""
        for start, value, comment in lines:
            self._under(
                section, f"{start}:{'' if value is None else ' ' + _yaml(value)}{_comment(comment)}"
            )

    def take(self, column: Column) -> None:
        self.free.remove(column)

    def set(self, setting: str, value: object, comment: str = "") -> None:
        self._settings.append(setting)
        section, _, key = setting.partition(".")
        line = f"{_yaml(key or section)}: {_yaml(value)}{_comment(comment)}"
        if key:
            self._under(section, line)
        else:
            self._lines[section] = [line]

    def has(self, setting: str) -> bool:
        return setting in self._settings

    def add(self, section: str, value: object, comment: str = "") -> None:
        self._under(section, f"- {_yaml(value)}{_comment(comment)}")

    def leave_out(self, column: Column, reason: str) -> None:
        self._under("features", f"# - {_yaml(column.name)}{_comment(reason)}")

    def derive(self, name: str, sql: str, comment: str) -> str:
        while name.casefold() in self._names:
            name += " filled"
        self.set(f"derive.{name}", sql, comment)
        return name

    def ask(self, question: str) -> None:
        self.add("questions", question)

    def text(self, heading: str = "A draft. Check each guess, then: uplift run THIS_FILE") -> str:
        lines = [
            f"# {heading}",
            *(line for section in _ORDER for line in self._lines.get(section, [])),
            "# value is the profit on one unit of the first outcome. For revenue, that is your margin, such as 0.3.",
            "# economics: {value: 10, contact_cost: 0.15, currency: EUR}",
        ]
        return "\n".join(lines) + "\n"

    def _under(self, section: str, line: str) -> None:
        heading = f"{section}:{_HEADINGS.get(section, '')}"
        self._lines.setdefault(section, [heading]).append(f"  {line}")


def stem(source: Source) -> str:
    return re.sub(r"\W+", "_", source.places[0].name.split(".")[0]).strip("_")


def place(source: Source) -> object:
    settings = source.model_dump(mode="json", exclude_defaults=True)
    return settings if len(settings) > 1 else settings["path"]


def _comment(text: str) -> str:
    return f"  # {_printable(text)}" if text else ""


def _printable(text: str) -> str:
    """A line break in a label would end a comment, and start a setting."""
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _yaml(value: object) -> str:
    """Plain words as they are; other text as JSON, which YAML reads too."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, int):
        return json.dumps(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    is_plain = isinstance(value, str) and re.fullmatch(
        r"(?!null$)[\w/.][\w./-]*( [\w./-]+)*", value, re.I
    )
    return str(value) if is_plain else _printable(json.dumps(value, ensure_ascii=False))

"""Match the columns that a study names to a source's header."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from upliftdb.errors import StudyError, listing, suggestion
from upliftdb.study.schema import Study

ROWS_SEARCHED = 100
MAX_COLUMNS = 20_000


def name_key(name: str) -> str:
    """Headers match whatever their case, width and spacing."""
    return re.sub(r"[\s_\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Wanted:
    # Column name, and the setting that asks for it.
    required: dict[str, str] = field(default_factory=dict)
    optional: Sequence[str] = ()
    derived: Sequence[str] = ()
    # Times that keep their zone. Any other keeps only its clock.
    instants: Sequence[str] = ()
    # By column, a name that is read in its place if the source has it.
    aliases: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def by(cls, study: Study) -> Wanted:
        return cls(study.source_columns(), study.sql_words(), list(study.derive))

    def is_in(self, name: str, header: Sequence[str]) -> bool:
        return bool(
            {name_key(name), name_key(self.aliases.get(name, name))} & set(map(name_key, header))
        )

    def likeness(self, row: Sequence[str]) -> tuple[int, int]:
        """How much a row looks like the header: the names it has, then the cells that could be names."""
        keys = {name_key(cell) for cell in row}
        wordy = sum(any(map(str.isalpha, cell)) and not {";", "\t"} & set(cell) for cell in row)
        return sum(name_key(name) in keys for name in self.required), wordy

    def header_row(self, rows: Sequence[Sequence[str]]) -> int:
        return max(range(len(rows)), key=lambda at: self.likeness(rows[at]))

    def locate(self, header: Sequence[str], label: str) -> dict[str, int]:
        """The position of each wanted column, under the study's spelling of its name."""
        if len(header) > MAX_COLUMNS:
            raise StudyError(f"{label} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
        by_key = defaultdict(list)
        for position, name in enumerate(header):
            by_key[name_key(name)].append(position)
        for name in self.derived:
            if name.casefold() in map(str.casefold, header):
                raise StudyError(f"derive makes '{name}', which {label} already has; rename it.")

        positions: dict[str, int] = {}
        taken = {name.lower() for name in self.derived}
        for name in [*self.required, *self.optional]:
            alike = (name in self.aliases and by_key[name_key(self.aliases[name])]) or by_key[
                name_key(name)
            ]
            found = [position for position in alike if header[position] == name] or alike
            if not found and name in self.required:
                hint = suggestion(name, header) or f" Its columns are {listing(header)}."
                raise StudyError(
                    f"{self.required[name]} names the column '{name}', which is not in {label}."
                    + hint
                )
            if len(found) > 1:
                raise StudyError(
                    f"{label} has {len(found)} columns called '{name}' (columns "
                    f"{', '.join(str(position + 1) for position in found)}). Rename all but one."
                )
            if found and name.lower() not in taken:
                positions[name] = found[0]
                taken.add(name.lower())
            elif any(
                key.lower() == name.lower() and positions[key] != found[0] for key in positions
            ):
                raise StudyError(
                    f"{label} has columns that differ from '{name}' only by case. Rename one."
                )
        return positions

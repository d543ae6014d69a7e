"""Which source supplies each column that is wanted: the main one, a joined table, or an event log."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from upliftdb.errors import StudyError
from upliftdb.loading.header import Wanted, name_key
from upliftdb.loading.in_place import Numbers
from upliftdb.steps.places import Places
from upliftdb.study.plan import PROBABILITY, ROUND
from upliftdb.study.raw_tables import Aggregate, Events
from upliftdb.study.schema import Study, identifiers
from upliftdb.study.sections import Source

_SIDES = pa.schema({"side_id": pa.int32(), "layout": pa.string()})


@dataclass(frozen=True)
class Side:
    place: Source
    wanted: Wanted
    # What macros/raw_tables needs to know of it.
    layout: dict[str, Any]
    numbers: Sequence[str] = field(default_factory=list)

    @property
    def supplied(self) -> list[str]:
        return self.layout.get("columns") or [each["name"] for each in self.layout["aggregates"]]


def list_aliases(study: Study) -> dict[str, str]:
    """What a send list calls the study's columns."""
    names = {
        study.treatment.column: "send_arm",
        study.assigned_at: "assigned_at",
        study.cluster: "cluster",
    }
    names |= {study.treatment.assignment_probability: "assignment_probability"}
    names |= {study.unit_id[0]: "unit_id"} if len(study.unit_id) == 1 else {}
    return {name: alias for name, alias in names.items() if name}


def locate(
    places: Places, study: Study, place: Source, wanted: Wanted
) -> tuple[Wanted, list[Side]]:
    """What the main source has to supply, and the other sources that are needed."""
    if not study.has_sides:
        return wanted, []
    asked = {name.casefold(): name for name in [*reversed(wanted.optional), *wanted.required]}
    made = {name.casefold() for log in study.events for name in (*log.before, *log.after)}
    made |= {name.casefold() for name in wanted.derived}
    header = places.header(place, wanted)[0]
    lacking = [
        name for key, name in asked.items() if key not in made and not wanted.is_in(name, header)
    ]
    sides = _joins(places, study, lacking)
    supplied = made | {name.casefold() for side in sides for name in side.supplied}
    sides += [side for log in study.events if (side := _events(places, study, log, asked))]
    main = replace(
        wanted,
        required={
            name: why for name, why in wanted.required.items() if name.casefold() not in supplied
        },
        optional=[name for name in wanted.optional if name.casefold() not in supplied],
        instants=[*filter(None, [study.assigned_at])],
    )
    return main, sides


def rounds(places: Places, study: Study, main: Wanted) -> list[Side]:
    """Sent lists, under the main source's names for their columns."""
    if not study.rounds:
        return []
    own = study.treatment.assignment_probability
    aliases = list_aliases(study) | ({} if own else {PROBABILITY: "assignment_probability"})
    # Each round is a stratum of its own.
    required = {
        n: why for n, why in main.required.items() if why not in ("treatment.strata", "weight")
    }
    required |= dict.fromkeys([own or PROBABILITY, "best_arm", "salt", "scored_at"], "rounds")
    wanted = replace(main, required=required, aliases=aliases)
    layout = {
        "kind": "round",
        "label": places.header(study.rounds, wanted)[1],
        "round": ROUND,
        "weight": study.weight,
    }
    return [Side(study.rounds, wanted, layout)]


def table(places: Places, sides: list[Side], study: Study) -> pa.Table:
    rows = []
    for at, side in enumerate(sides):
        reading = {
            key: getattr(side.place, key) or getattr(study.source, key)
            for key in ("null_values", "decimal", "date_order")
        }
        numbers = [] if reading["null_values"] or reading["decimal"] == "," else side.numbers
        query = places.query(side.place, side.wanted, Numbers(numbers), at)
        layout = side.layout | {"side_id": at, "query": query, "source": reading}
        rows.append({"side_id": at, "layout": json.dumps(layout)})
    return pa.Table.from_pylist(rows, _SIDES)


def _keys(study: Study, given: list[str], header: list[str], setting: str) -> dict[str, Any]:
    """The side's key columns, and the main source's that they match."""
    own = {name_key(name): name for name in study.unit_id}
    keys = (
        given
        or [name for name in study.unit_id if Wanted().is_in(name, header)]
        or study.unit_id[:1]
    )
    if len(keys) > len(own):
        raise StudyError(f"{setting} has more columns in unit_id than the study does.")
    by_name = [own[name_key(key)] for key in keys if name_key(key) in own]
    return {
        "key_columns": keys,
        "own_keys": by_name if len(by_name) == len(keys) else study.unit_id[: len(keys)],
    }


def _joins(places: Places, study: Study, lacking: list[str]) -> list[Side]:
    sides, found = [], dict[str, str]()
    for place in study.join if lacking else []:
        header, label = places.header(
            place, Wanted(dict.fromkeys([*(place.unit_id or study.unit_id), *lacking], ""))
        )
        columns = [name for name in lacking if Wanted().is_in(name, header)]
        for name in columns:
            if name in found:
                raise StudyError(
                    f"Both {found[name]} and {label} have a column '{name}'. Rename one of them."
                )
            found[name] = label
        if columns:
            keys = _keys(study, place.unit_id, header, "A join")
            wanted = Wanted(
                dict.fromkeys([*keys["key_columns"], *columns], "join.unit_id"),
                instants=[study.assigned_at or ""],
            )
            layout = {"kind": "join", "label": label, "columns": columns, **keys}
            # A table of outcomes may well list only those who bought.
            layout["is_sparse"] = not study.inputs_of(study.features) & set(
                map(str.casefold, columns)
            )
            sides.append(Side(place, wanted, layout))
    return sides


def _events(places: Places, study: Study, log: Events, asked: dict[str, str]) -> Side | None:
    windows = {
        asked[name.casefold()]: (window, aggregate)
        for window in ("before", "after")
        for name, aggregate in getattr(log, window).items()
        if name.casefold() in asked
    }
    if not windows:
        return None
    aggregates: list[Aggregate] = [aggregate for _, aggregate in windows.values()]
    words = identifiers(each.where or "" for each in aggregates)
    numbers = [each.column for each in aggregates if each.column and each.kind != "distinct"]
    required = {log.at: "events.at"} | {each.column: "events" for each in aggregates if each.column}
    header, label = places.header(
        log.source, Wanted(dict.fromkeys(log.unit_id or study.unit_id, "") | required)
    )
    keys = _keys(study, log.unit_id, header, "An event log")
    wanted = Wanted(
        dict.fromkeys(keys["key_columns"], "events.unit_id") | required, words, instants=[log.at]
    )
    readings = {"lossless": words, "number": numbers, "feature": [log.at]}
    layout = {
        "kind": "events",
        "label": label,
        "at": log.at,
        "complete_through": log.source.as_of and str(log.source.as_of.date()),
        "has_features": bool(study.inputs_of(study.features) & set(map(str.casefold, windows))),
        "readings": {
            name.lower(): reading for reading, names in readings.items() for name in names
        },
        "aggregates": [
            {
                "name": name,
                "window": window,
                "kind": each.kind,
                "column": each.column,
                **each.model_dump(include={"days", "where", "days_since"}),
            }
            for name, (window, each) in windows.items()
        ],
        **keys,
    }
    labels = {
        name.lower()
        for name in [*keys["key_columns"], *(each.distinct or "" for each in aggregates)]
    }
    return Side(
        log.source, wanted, layout, [name for name in numbers if name.lower() not in labels]
    )

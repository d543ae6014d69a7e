"""The sections for analysts on one arm's average effect, and on whether its comparison is fair."""

from __future__ import annotations

from collections.abc import Iterator

from upliftdb.report import blocks
from upliftdb.report.answers import effect
from upliftdb.report.blocks import Chart, Section, Table
from upliftdb.report.facts import Pair, Row
from upliftdb.report.formatting import RATIO, count, people, percent

_WHO = {
    "ate": "everyone",
    "att": "the treated",
    "atc": "the untreated",
    "late": "those who took it up",
}
_METHODS = {
    "naive": "Raw gap, with no adjustment",
    "regression": "Regression",
    "ipw": "Weighting",
    "aipw": "Doubly robust",
    "stratified": "Stratification",
    "matching": "Matching",
}
# A smaller group's figures could give one of its people away.
_FEWEST = 20


def sections(pair: Pair) -> Iterator[Section]:
    for make in (_effects, _balance, _overlap, _segments):
        yield from make(pair)


def _effects(pair: Pair) -> Iterator[Section]:
    (headline,) = pair.rows("headlines")
    section = Section("Average effect", [effect(pair.facts, headline)])
    wanted = _WHO if pair.facts.is_observational else ("ate", "late")
    named = {}
    for row in (row for row in pair.rows("effects") if row["estimand"] in wanted):
        who = f"{_WHO[row['estimand']]} ({row['estimand'].upper()})"
        if row["is_headline"] and row["reason"]:
            section.parts.append(f"The effect on {who} is withheld: {row['reason']}.")
        if row["estimate"] is not None:
            is_plain = row["method"] == "naive" and row["estimand"] != "late"
            named[_METHODS[row["method"]] + ("" if is_plain else f", for {who}")] = row
    if len(named) > 1:
        section.parts.append(
            "The answers quote the blue method. The grey ones are a check: with sound data, "
            "those that adjust for the features agree with it."
        )
    if named:
        title, is_quoted = "The effect by each method", lambda row: row["is_headline"]
        section.parts.append(
            blocks.dots("methods", title, named, "estimate", pair.measure, is_marked=is_quoted)
        )
    yield section


def _balance(pair: Pair) -> Iterator[Section]:
    (naive,) = pair.rows("naive")
    smaller = min(naive["n_treated"], naive["n_control"])
    smds: dict[str, dict[str, float]] = {}
    for row in pair.facts.table("balance", arm=pair.arm):
        name = row["feature"] if row["level"] is None else f"{row['feature']} = {row['level']}"
        # A level that few people have could name one of them.
        if row["smd"] is not None and (
            row["level"] is None or (row["mean_treated"] + row["mean_control"]) * smaller >= 5
        ):
            smds.setdefault(row["sample"], {})[name] = row["smd"]
    raw = smds.get("raw", {})
    if not (names := sorted(raw, key=lambda name: -abs(raw[name]))[:12]):
        return
    texts = {sample: [RATIO.change(own.get(n)) for n in names] for sample, own in smds.items()}
    traces = [
        {
            "name": sample,
            "x": [own.get(name) for name in names],
            "y": [*range(len(names))],
            "mode": "markers",
            "marker": {"color": colour, "symbol": symbol, "size": 9},
            "hovertext": [f"{sample}: {text}" for text in texts[sample]],
        }
        for (sample, own), colour, symbol in zip(
            smds.items(), blocks.COLOURS, ("circle", "diamond", "square"), strict=False
        )
    ]
    dotted = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    line = {"color": blocks.GREY, "dash": "dot", "width": 1}
    shapes = [dotted | {"x0": x, "x1": x, "line": line} for x in (-0.1, 0.1)]
    drawn = blocks.by_line(traces, names, blocks.axis("Standardised difference"), shapes=shapes)
    table = Table(["Feature", *texts], [[*row] for row in zip(names, *texts.values(), strict=True)])
    note = "Between the dotted lines, the treated and the untreated were alike beforehand."
    yield Section("Balance", [note, Chart("balance", "The least balanced features", drawn, table)])


def _overlap(pair: Pair) -> Iterator[Section]:
    if not (rows := pair.facts.table("overlap", arm=pair.arm)):
        return
    traces = [
        {
            "type": "bar",
            "name": name,
            "marker": {"color": colour},
            "x": [row["propensity_from"] + 0.025 for row in rows],
            "y": [row[key] / sum(each[key] for each in rows) for row in rows],
            "hovertext": [people(row[key]) for row in rows],
        }
        for name, key, colour in (
            ("Treated", "n_treated", blocks.BLUE),
            ("Untreated", "n_control", blocks.ORANGE),
        )
    ]
    chance = "Chance of being treated"
    x = blocks.axis(chance, tickformat=".0%", range=[0, 1], nticks=6)
    drawn = blocks.figure(traces, x, blocks.axis("Share of the group", tickformat=".0%"))
    cells = [
        [
            f"{percent(r['propensity_from'])} to {percent(r['propensity_to'])}",
            count(r["n_treated"]),
            count(r["n_control"]),
        ]
        for r in rows
    ]
    support = [
        [_WHO[r["estimand"]], "yes" if r["is_supported"] else "no", count(r["n_trimmed"] or 0)]
        for r in pair.facts.table("support", arm=pair.arm)
    ]
    title, values = (
        "How likely each person was to be treated",
        Table([chance, "Treated", "Untreated"], cells),
    )
    yield Section(
        "Overlap",
        [
            "An effect can be estimated only where both groups have people.",
            Chart("overlap", title, drawn, values),
            Table(["Effect on", "Can be estimated", "People set aside"], support, 2),
        ],
    )


def _segments(pair: Pair) -> Iterator[Section]:
    rows = pair.facts.results.rows(
        "from uplift__segments where outcome = ? and arm = ? order by feature, level_order",
        pair.outcome,
        pair.arm,
    )
    features: dict[str, list[Row]] = {}
    for row in rows:
        if min(row["n_treated"], row["n_control"]) >= _FEWEST and row["se"]:
            features.setdefault(row["feature"], []).append(row)
    overall = pair.rows("headlines")[0]["estimate"] or 0

    def spread(own: list[Row]) -> float:
        """How far the segments differ, beyond what their number would give by chance."""
        return sum(((r["uplift"] - overall) / r["se"]) ** 2 - 1 for r in own) / len(own) ** 0.5

    shown = sorted((own[:12] for own in features.values() if own[1:]), key=spread)[::-1][:3]
    if not shown:
        return
    named = {f"{r['feature']}: {_band(r['level'])}": r for own in shown for r in own}
    n = sum(r["n_treated"] + r["n_control"] for r in rows if r["feature"] == shown[0][0]["feature"])
    note = (
        f"Measured on the {people(n)} who can be compared. Blue segments are clearly away from "
        "zero, allowing for how many were tested."
    )
    title, is_clear = (
        "The features along which the effect varies most",
        lambda r: r["direction"] != "unclear",
    )
    chart = blocks.dots("segments", title, named, "uplift", pair.measure, is_marked=is_clear)
    yield Section("Segments", [note, chart])


def _band(level: str) -> str:
    """Says that a band such as 'over 3 to 4' includes 4."""
    return level.replace(" to ", ", up to ", 1) if level.startswith("over ") else level

"""The sections for analysts on how well the model ranks people for one arm."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from upliftdb.report import blocks
from upliftdb.report.answers import ranking
from upliftdb.report.blocks import Chart, Section, Table
from upliftdb.report.facts import Pair, Row
from upliftdb.report.formatting import Measure, count, percent

_QUADRANTS = {
    "persuadable": "Persuadables",
    "sure_thing": "Sure things",
    "lost_cause": "Lost causes",
    "sleeping_dog": "Sleeping dogs",
}


def sections(pair: Pair) -> Iterator[Section]:
    if pair.verdict["qini"] is not None:
        for make in (_deciles, _qini, _learners, _drivers, _quadrants, _tree):
            yield from make(pair)


def _deciles(pair: Pair) -> Iterator[Section]:
    rows, measure = pair.rows("deciles", learner=pair.verdict["learner"]), pair.measure
    cells = [
        [
            str(r["decile"]),
            measure.change(r["predicted_uplift"]),
            measure.estimate(r, "actual_uplift"),
        ]
        for r in rows
    ]
    x = [row["decile"] for row in rows]
    traces: list[dict[str, Any]] = [
        {
            "name": "Measured",
            "x": x,
            "y": blocks.values(rows, "actual_uplift", measure),
            "mode": "markers",
            "marker": {"color": blocks.BLUE, "size": 9},
            "error_y": blocks.error_bars(rows, "actual_uplift", measure, blocks.BLUE),
            "hovertext": [row[2] for row in cells],
        },
        {
            "name": "Predicted",
            "x": x,
            "y": blocks.values(rows, "predicted_uplift", measure),
            "mode": "lines+markers",
            "marker": {"symbol": "diamond", "color": blocks.ORANGE},
            "hovertext": [row[1] for row in cells],
        },
    ]
    tenth = "Tenth, by rank (1 is the best)"
    y = blocks.axis("Effect", measure, rangemode="tozero")
    drawn = blocks.figure(traces, blocks.axis(tenth, dtick=1, range=[0.5, 10.5]), y)
    table = Table([tenth, "Predicted", "Measured"], cells)
    chart = Chart("deciles", "Predicted and measured effect, by tenth", drawn, table)
    yield Section("Deciles", [ranking(pair.facts, pair.verdict), chart])


def _qini_measure(pair: Pair) -> Measure:
    return Measure(pair.measure.decimals + 1, pair.measure.is_share)


def _qini(pair: Pair) -> Iterator[Section]:
    verdict, measure = pair.verdict, _qini_measure(pair)
    rivals = [row["baseline"] for row in pair.rows("baseline_comparison")][:3]
    lines = {
        name: [r for r in pair.rows("curves", learner=name) if round(100 * r["share"]) % 5 == 0]
        for name in (verdict["learner"], *rivals)
    }
    traces = []
    for (name, rows), colour in zip(lines.items(), blocks.COLOURS, strict=False):
        band, line = blocks.curve(rows, "qini", measure, colour, "qini_")
        traces += [band] * (colour == blocks.BLUE) + [line | {"name": blocks.label(name, 1)}]
    cells = [
        [percent(own[0]["share"]), *(measure.estimate(row, "qini", "qini_") for row in own)]
        for own in zip(*lines.values(), strict=False)
    ]
    drawn = blocks.figure(traces, blocks.share_axis(), blocks.axis("Gain per person", measure))
    note = (
        "The curve shows what treating the best-ranked share gains over treating as many at "
        f"random. Its average height is the Qini: {measure.estimate(verdict, 'qini')}."
    )
    if verdict["verdict"] == "targeting_helps" and (verdict["ci_lower"] or 0) <= 0:
        note += " The test asks only whether it is above 0, so it can pass while this range just includes 0."
    chart = Chart("qini", "Gain over picking at random", drawn, Table(["Treated", *lines], cells))
    yield Section("Qini curve", [note, chart])


def _learners(pair: Pair) -> Iterator[Section]:
    rows = {r["learner"]: r for r in pair.rows("metrics", metric="qini") if r["value"] is not None}
    champion = pair.verdict["learner"]
    if len(rows) < 2:
        return
    note = (
        f"A learner is one way to build the model. The answers use {champion}, which was chosen "
        "beforehand, since the best of many on the same rows would be flattered."
    )
    if "response" in rows:
        note += " The learner named response ignores uplift, and picks the likeliest responders."
    title, is_used = "Each learner's Qini", lambda row: row["learner"] == champion
    chart = blocks.dots("learners", title, rows, "value", _qini_measure(pair), "Qini", is_used)
    yield Section("Learners", [note, chart])


def _drivers(pair: Pair) -> Iterator[Section]:
    rows = sorted(pair.rows("importance"), key=lambda row: -row["importance"])[:10]
    if not (
        cells := [[r["feature"], percent(r["importance"])] for r in rows if r["importance"] > 0]
    ):
        return
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [row["importance"] for row in rows[: len(cells)]],
        "y": [*range(len(cells))],
        "width": 0.25,
        "marker": {"color": blocks.BLUE},
        "hovertext": [text for _, text in cells],
    }
    x = blocks.axis("Share of importance", tickformat=".0%")
    drawn = blocks.by_line([bars], [name for name, _ in cells], x)
    chart = Chart(
        "drivers",
        "What the predicted effect depends on",
        drawn,
        Table(["Feature", "Share"], cells),
    )
    doubt = ["With no evidence that targeting helps, this may be noise."]
    yield Section("Drivers", [*doubt * (pair.verdict["verdict"] == "no_evidence"), chart])


def _quadrants(pair: Pair) -> Iterator[Section]:
    cells = [
        [
            _QUADRANTS[row["quadrant"]],
            count(row["n"]),
            pair.measure.change(row["predicted_uplift"]),
            pair.measure.estimate(row, "uplift"),
        ]
        for row in pair.rows("quadrants")
    ]
    note = (
        "Treatment helps persuadables and harms sleeping dogs. Sure things do well and lost "
        "causes badly either way. These are predicted groups: nobody's own type can be observed."
    )
    if cells:
        yield Section(
            "Quadrants", [note, Table(["Group", "People", "Predicted", "Measured"], cells)]
        )


def _tree(pair: Pair) -> Iterator[Section]:
    nodes = {row["node_id"]: row for row in pair.rows("tree_nodes")}

    def path(node: Row) -> list[str]:
        return [] if not node["depth"] else [*path(nodes[node["parent_id"]]), node["condition"]]

    cells = [
        [
            " and ".join(path(r)),
            count(r["n_treated"] + r["n_control"]),
            pair.measure.estimate(r, "uplift"),
        ]
        for r in nodes.values()
        if r["is_leaf"]
    ]
    if len(cells) > 1:
        note = "The tree was grown on some of the people, and measured on others."
        yield Section("A tree to read", [note, Table(["Group", "People", "Effect"], cells)])
    elif nodes:
        note = "The tree found no groups whose effects differ by more than chance."
        yield Section("A tree to read", [note])

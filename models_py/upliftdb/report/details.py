"""The sections for analysts, each about one outcome and one arm."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from upliftdb.report import blocks
from upliftdb.report.answers import effect, ranking
from upliftdb.report.blocks import Chart, Section, Table
from upliftdb.report.facts import Facts, Row
from upliftdb.report.formatting import RATIO, Measure, count, people, percent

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
_QUADRANTS = {
    "persuadable": "Persuadables",
    "sure_thing": "Sure things",
    "lost_cause": "Lost causes",
    "sleeping_dog": "Sleeping dogs",
}
# A smaller group's figures could give one of its people away.
_FEWEST = 20


@dataclass
class Details:
    facts: Facts
    outcome: str
    arm: str

    def sections(self) -> list[Section]:
        makers = [self._effects, self._balance, self._overlap, self._segments]
        if self._verdict["qini"] is not None:
            makers += [self._deciles, self._qini, self._learners, self._drivers]
            makers += [self._quadrants, self._tree]
        return [
            Section(f"{section.title}: {self._about}", section.parts)
            for make in makers
            for section in make()
        ]

    def _rows(self, table: str, **equal: object) -> list[Row]:
        return self.facts.table(table, outcome=self.outcome, arm=self.arm, **equal)

    @property
    def _about(self) -> str:
        return self.facts.about(self.outcome, self.arm)

    @property
    def _measure(self) -> Measure:
        return self.facts.measure(self.outcome)

    @property
    def _verdict(self) -> Row:
        return self._rows("verdict")[0]

    def _effects(self) -> Iterator[Section]:
        (headline,) = self._rows("headlines")
        section = Section("Average effect", [effect(self.facts, headline)])
        wanted = _WHO if self.facts.is_observational else ("ate", "late")
        named = {}
        for row in (row for row in self._rows("effects") if row["estimand"] in wanted):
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
                blocks.dots("methods", title, named, "estimate", self._measure, is_marked=is_quoted)
            )
        yield section

    def _balance(self) -> Iterator[Section]:
        (naive,) = self._rows("naive")
        smaller = min(naive["n_treated"], naive["n_control"])
        smds: dict[str, dict[str, float]] = {}
        for row in self.facts.table("balance", arm=self.arm):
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
        table = Table(
            ["Feature", *texts], [[*row] for row in zip(names, *texts.values(), strict=True)]
        )
        note = "Between the dotted lines, the treated and the untreated were alike beforehand."
        yield Section(
            "Balance", [note, Chart("balance", "The least balanced features", drawn, table)]
        )

    def _overlap(self) -> Iterator[Section]:
        if not (rows := self.facts.table("overlap", arm=self.arm)):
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
            for r in self.facts.table("support", arm=self.arm)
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

    def _segments(self) -> Iterator[Section]:
        rows = self.facts.results.rows(
            "from uplift__segments where outcome = ? and arm = ? order by feature, level_order",
            self.outcome,
            self.arm,
        )
        features: dict[str, list[Row]] = {}
        for row in rows:
            if min(row["n_treated"], row["n_control"]) >= _FEWEST and row["se"]:
                features.setdefault(row["feature"], []).append(row)
        overall = self._rows("headlines")[0]["estimate"] or 0

        def spread(own: list[Row]) -> float:
            """How far the segments differ, beyond what their number would give by chance."""
            return sum(((r["uplift"] - overall) / r["se"]) ** 2 - 1 for r in own) / len(own) ** 0.5

        shown = sorted((own[:12] for own in features.values() if own[1:]), key=spread)[::-1][:3]
        if not shown:
            return
        named = {f"{r['feature']}: {_band(r['level'])}": r for own in shown for r in own}
        n = sum(
            r["n_treated"] + r["n_control"] for r in rows if r["feature"] == shown[0][0]["feature"]
        )
        note = (
            f"Measured on the {people(n)} who can be compared. Blue segments are clearly away from "
            "zero, allowing for how many were tested."
        )
        title, is_clear = (
            "The features along which the effect varies most",
            lambda r: r["direction"] != "unclear",
        )
        chart = blocks.dots("segments", title, named, "uplift", self._measure, is_marked=is_clear)
        yield Section("Segments", [note, chart])

    def _deciles(self) -> Iterator[Section]:
        rows, measure = self._rows("deciles", learner=self._verdict["learner"]), self._measure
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
        yield Section("Deciles", [ranking(self.facts, self._verdict), chart])

    @property
    def _qini_measure(self) -> Measure:
        return Measure(self._measure.decimals + 1, self._measure.is_share)

    def _qini(self) -> Iterator[Section]:
        verdict, measure = self._verdict, self._qini_measure
        rivals = [row["baseline"] for row in self._rows("baseline_comparison")][:3]
        lines = {
            name: [
                r for r in self._rows("curves", learner=name) if round(100 * r["share"]) % 5 == 0
            ]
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
        chart = Chart(
            "qini", "Gain over picking at random", drawn, Table(["Treated", *lines], cells)
        )
        yield Section("Qini curve", [note, chart])

    def _learners(self) -> Iterator[Section]:
        rows = {
            r["learner"]: r for r in self._rows("metrics", metric="qini") if r["value"] is not None
        }
        champion = self._verdict["learner"]
        if len(rows) < 2:
            return
        note = (
            f"A learner is one way to build the model. The answers use {champion}, which was chosen "
            "beforehand, since the best of many on the same rows would be flattered."
        )
        if "response" in rows:
            note += (
                " The learner named response ignores uplift, and picks the likeliest responders."
            )
        title, is_used = "Each learner's Qini", lambda row: row["learner"] == champion
        chart = blocks.dots("learners", title, rows, "value", self._qini_measure, "Qini", is_used)
        yield Section("Learners", [note, chart])

    def _drivers(self) -> Iterator[Section]:
        rows = sorted(self._rows("importance"), key=lambda row: -row["importance"])[:10]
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
        yield Section("Drivers", [*doubt * (self._verdict["verdict"] == "no_evidence"), chart])

    def _quadrants(self) -> Iterator[Section]:
        cells = [
            [
                _QUADRANTS[row["quadrant"]],
                count(row["n"]),
                self._measure.change(row["predicted_uplift"]),
                self._measure.estimate(row, "uplift"),
            ]
            for row in self._rows("quadrants")
        ]
        note = (
            "Treatment helps persuadables and harms sleeping dogs. Sure things do well and lost "
            "causes badly either way. These are predicted groups: nobody's own type can be observed."
        )
        if cells:
            yield Section(
                "Quadrants", [note, Table(["Group", "People", "Predicted", "Measured"], cells)]
            )

    def _tree(self) -> Iterator[Section]:
        nodes = {row["node_id"]: row for row in self._rows("tree_nodes")}

        def path(node: Row) -> list[str]:
            return [] if not node["depth"] else [*path(nodes[node["parent_id"]]), node["condition"]]

        cells = [
            [
                " and ".join(path(r)),
                count(r["n_treated"] + r["n_control"]),
                self._measure.estimate(r, "uplift"),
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


def _band(level: str) -> str:
    """Says that a band such as 'over 3 to 4' includes 4."""
    return level.replace(" to ", ", up to ", 1) if level.startswith("over ") else level

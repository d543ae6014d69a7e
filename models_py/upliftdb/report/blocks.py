"""What a section of the report is made of. A chart is a Plotly figure as plain data, with its values as a table."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from upliftdb.report.facts import Row
from upliftdb.report.formatting import Measure, percent

# Okabe and Ito's palette, which is safe for colour-blind readers.
COLOURS = BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#8a94a1"
Trace = dict[str, Any]
# Letters that fit across a phone's screen, and the height of a line of them.
_LETTERS, _LINE = 40, 16


@dataclass
class Table:
    """The first `n_texts` columns are text, and the rest numbers."""

    headers: list[str]
    rows: list[list[str]]
    n_texts: int = 1
    marked: Sequence[bool] = ()


@dataclass
class Chart:
    name: str
    title: str
    figure: dict[str, Any]
    values: Table


@dataclass
class Section:
    title: str
    parts: list[str | Table | Chart] = field(default_factory=list)


def label(text: str, most_lines: int = 3) -> str:
    """Wrapped for a phone, and safe from the HTML that Plotly reads."""
    width = _LETTERS // 2 if any(letter >= "\u2e80" for letter in text) else _LETTERS
    lines = textwrap.wrap(text, width, max_lines=most_lines, placeholder="…")
    return "<br>".join(html.escape(line, quote=False) for line in lines)


def axis(title: str, measure: Measure | None = None, **more: Any) -> dict[str, Any]:
    title += ", in points" if measure and measure.is_share else ""
    title += f", in {measure.currency}" if measure and measure.currency else ""
    looks = {"automargin": True, "fixedrange": True, "gridcolor": "#edf0f3", "zerolinecolor": GREY}
    return (
        {"title": {"text": label(title, 2), "standoff": 10}, "ticklabelstandoff": 4} | looks | more
    )


def figure(
    traces: list[Trace], x: dict[str, Any], y: dict[str, Any], **more: Any
) -> dict[str, Any]:
    layout = {
        "height": 340,
        "margin": {"t": 12, "r": 22, "b": 10, "l": 16},
        "font": {"family": "system-ui, sans-serif", "size": 12},
        "plot_bgcolor": "white",
        "showlegend": sum("name" in trace for trace in traces) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        # So that a swipe scrolls the page.
        "dragmode": False,
        "hovermode": "closest",
    }
    data = [{"hoverinfo": "text", "showlegend": "name" in trace} | trace for trace in traces]
    return {"data": data, "layout": layout | {"xaxis": x, "yaxis": y} | more}


def values(rows: list[Row], name: str, measure: Measure) -> list[float | None]:
    return [None if r[name] is None else float(f"{measure.scaled(r[name]):.6g}") for r in rows]


def error_bars(rows: list[Row], name: str, measure: Measure, colour: str) -> dict[str, Any]:
    def reach(end: str) -> list[float | None]:
        gaps = [{end: None if None in (r[end], r[name]) else abs(r[end] - r[name])} for r in rows]
        return values(gaps, end, measure)

    looks = {"type": "data", "symmetric": False, "color": colour, "thickness": 1.5, "width": 3}
    return looks | {"array": reach("ci_upper"), "arrayminus": reach("ci_lower")}


def by_line(
    traces: list[Trace], names: list[str], x: dict[str, Any], **more: Any
) -> dict[str, Any]:
    """A line for each name, at y = 0, 1, 2 and so on. Names stand above their lines, where none is cut."""
    labels = [label(name) for name in names]
    height = 22 + _LINE * (1 + max(text.count("<br>") for text in labels))
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 5}
    looks = {"showarrow": False, "align": "left", "bgcolor": "rgba(255,255,255,0.8)"}
    annotations = [place | looks | {"text": text, "y": at} for at, text in enumerate(labels)]
    y = {"visible": False, "fixedrange": True, "range": [len(names) - 0.7, -0.9]}
    extra = 90 + 30 * (sum("name" in trace for trace in traces) > 1)
    x = x | {"rangemode": "tozero", "nticks": 6}
    return figure(traces, x, y, height=extra + height * len(names), annotations=annotations, **more)


def dots(
    name: str,
    title: str,
    rows: dict[str, Row],
    value: str,
    measure: Measure,
    what: str = "Effect",
    is_marked: Callable[[Row], bool] = lambda _: True,
) -> Chart:
    """An estimate and its interval for each named row."""
    traces, texts = [], [measure.estimate(row, value) for row in rows.values()]
    for marked, colour in ((True, BLUE), (False, GREY)):
        if own := {at: r for at, r in enumerate(rows.values()) if bool(is_marked(r)) == marked}:
            traces.append(
                {
                    "x": values([*own.values()], value, measure),
                    "y": [*own],
                    "mode": "markers",
                    "marker": {"color": colour, "size": 9},
                    "error_x": error_bars([*own.values()], value, measure, colour),
                    "hovertext": [label(texts[at]) for at in own],
                }
            )
    cells = [[*pair] for pair in zip(rows, texts, strict=True)]
    drawn = by_line(traces, [*rows], axis(what, measure))
    return Chart(name, title, drawn, Table(["", what], cells))


def curve(
    rows: list[Row], name: str, measure: Measure, colour: str = BLUE, prefix: str = ""
) -> list[Trace]:
    """A line over the share treated, and its interval as a band."""
    known = [row for row in rows if row[f"{prefix}ci_lower"] is not None]
    band = {
        "x": [row["share"] for row in known + known[::-1]],
        "y": values(known, f"{prefix}ci_upper", measure)
        + values(known[::-1], f"{prefix}ci_lower", measure),
        "fill": "toself",
        "fillcolor": "rgba(0, 114, 178, 0.15)",
        "mode": "none",
        "hoverinfo": "skip",
    }
    line = {
        "x": [row["share"] for row in rows],
        "y": values(rows, name, measure),
        "mode": "lines",
        "line": {"color": colour},
        "hovertext": [
            label(f"{percent(r['share'])}: {measure.estimate(r, name, prefix)}") for r in rows
        ],
    }
    return [band, line]


def share_axis() -> dict[str, Any]:
    return axis("Share of people treated", tickformat=".0%", range=[0, 1.01], nticks=6)

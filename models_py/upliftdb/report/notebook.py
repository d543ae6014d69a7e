"""The report's answers and charts, for a notebook."""

from __future__ import annotations

from typing import Any

from upliftdb.errors import StudyError, listing
from upliftdb.report import for_analysts, template
from upliftdb.report.answers import KEY, answers
from upliftdb.report.blocks import Chart, label
from upliftdb.report.facts import Facts
from upliftdb.report.overview import effects_chart, overview


class Summary(str):
    """Text that a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def summary(facts: Facts) -> Summary:
    parts = ["\n  ".join([f"{a.question} {a.headline}", *a.lines]) for a in answers(facts)]
    return Summary("\n\n".join([*parts, KEY]))


def as_html(facts: Facts) -> str:
    return template("answers.html.jinja").render(answers=answers(facts))


def plot(facts: Facts, name: str, outcome: str | None, arm: str | None) -> Any:
    import plotly.graph_objects as go

    outcome, arm = outcome or facts.decisive, facts.arms[0] if arm is None else str(arm)
    for kind, chosen, known in (("outcome", outcome, facts.outcomes), ("arm", arm, facts.arms)):
        if chosen not in known:
            raise StudyError(f"There is no {kind} '{chosen}'. There are {listing([*known], 50)}.")
    sections = overview(facts) + for_analysts(facts, outcome, arm)
    charts = {p.name: p for section in sections for p in section.parts if isinstance(p, Chart)}
    if effects := effects_chart(facts, outcome):
        charts["effects"] = effects
    if name not in charts:
        raise StudyError(
            f"These results have no chart '{name}'. They have {listing([*charts], 50)}."
        )
    title = label(charts[name].title)
    if name not in ("effects", "profit"):
        title += "<br>" + label(facts.about(outcome, arm))
    figure = go.Figure(charts[name].figure)
    room = 60 + 20 * title.count("<br>")
    heading = {"text": title, "y": 1, "yanchor": "top", "pad": {"t": 24}, "font": {"size": 14}}
    return figure.update_layout(title=heading, margin_t=room, height=figure.layout.height + room)

"""report.html: one file that needs no network, drawn from the public tables."""

from __future__ import annotations

import base64
import gzip
import importlib.util
import re
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup, escape

from upliftdb.report import averages, rankings
from upliftdb.report.answers import KEY, answers
from upliftdb.report.blocks import Section
from upliftdb.report.facts import Facts, Pair
from upliftdb.report.formatting import count, people
from upliftdb.report.overview import overview

if TYPE_CHECKING:
    from upliftdb.results.reader import Results

# The reader can choose among this many pairs of outcome and arm.
_MOST_COMPARISONS = 40


def write_report(results: Results, file: Path) -> None:
    with results.kept_open() as reader:
        facts = Facts(reader)
        details = {
            (row["outcome"], row["arm"]): for_analysts(facts, row["outcome"], row["arm"])
            for row in facts.headlines[:_MOST_COMPARISONS]
        }
        page = template("report.html.jinja").render(
            facts=facts,
            size=count(facts.run["n_units"], "row")
            if "rounds" in facts.settings
            else people(facts.run["n_units"]),
            answers=answers(facts),
            overview=overview(facts),
            details=details,
            plotly=_packed_plotly(),
        )
    file.write_text(page, encoding="utf-8")


def for_analysts(facts: Facts, outcome: str, arm: str) -> list[Section]:
    pair, about = Pair(facts, outcome, arm), facts.about(outcome, arm)
    sections = [*averages.sections(pair), *rankings.sections(pair)]
    return [Section(f"{section.title}: {about}", section.parts) for section in sections]


def template(name: str) -> jinja2.Template:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["prose"] = lambda text: Markup(
        re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
    )
    return pages.get_template(name, globals={"key": KEY})


def _packed_plotly() -> str:
    """Compressed, the library leaves room under the 5 MB that mail systems allow."""
    package = importlib.util.find_spec("plotly")
    assert package and package.origin
    script = Path(package.origin).parent / "package_data" / "plotly.min.js"
    return base64.b64encode(gzip.compress(script.read_bytes(), 2, mtime=0)).decode()

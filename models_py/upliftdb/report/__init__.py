"""report.html: one file that needs no network, drawn from the public tables."""

from __future__ import annotations

import base64
import gzip
import importlib.util
from pathlib import Path

import jinja2

from upliftdb.report.answers import answers
from upliftdb.report.tables import report_tables
from upliftdb.results.reader import Results

_FOLDER = Path(__file__).parent


def write_report(results: Results, file: Path) -> None:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, undefined=jinja2.StrictUndefined
    )
    with results.kept_open() as reader:
        tables = report_tables(reader)
        page = pages.get_template("report.html.jinja").render(
            answers=answers(reader), tables=tables, run=tables["run"][0], plotly=_packed_plotly()
        )
    file.write_text(page, encoding="utf-8")


def _packed_plotly() -> str:
    """Compressed, the library leaves room under the 5 MB that mail systems allow."""
    package = importlib.util.find_spec("plotly")
    assert package and package.origin
    script = Path(package.origin).parent / "package_data" / "plotly.min.js"
    return base64.b64encode(gzip.compress(script.read_bytes(), 4, mtime=0)).decode()

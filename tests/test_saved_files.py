"""However a table is saved, it gives its own values or a message. UPLIFT_EXAMPLES multiplies the tries."""

import csv
import io
import os
import tempfile
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from benchmarks import replay
from studies import study
from test_loading import cells, read
from upliftdb import StudyError

TIMES = int(os.environ.get("UPLIFT_EXAMPLES", 1))
SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
# Each encoding, with a header from which it can be told.
HEADERS = {
    "utf-8": "Größe 購入",
    "utf-8-sig": "Größe 購入",
    "utf-16": "Größe 購入",
    "cp1252": "Größe der Bestellung für München",
    "cp932": "これは購入した金額の合計です",
}
LAYOUTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(list(HEADERS)),
        "title": st.sampled_from([[], [["Spring campaign"], []]]),
        "trailing": st.sampled_from([[], [""]]),
    }
)
MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " ")]
DATES = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%Y", "%d-%b-%y", "%b %d, %Y", "%m/%d/%y 00:00"]


def save(file, rows, encoding, title, trailing, **dialect):
    text = io.StringIO()
    rows = [[*rows[0], HEADERS[encoding]], *([*row, "x"] for row in rows[1:])]
    csv.writer(text, **dialect).writerows(title + [row + trailing for row in rows])
    file.write_bytes(text.getvalue().encode(encoding))


@pytest.mark.fast
@settings(SEEDED, max_examples=300 * TIMES)
@given(
    st.lists(
        st.lists(st.text("ab1 .,;|\t\"'\n=#", max_size=9), min_size=2, max_size=2), min_size=1
    ),
    LAYOUTS,
)
def test_cells_come_back_as_they_were_written(rows, layout):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, "a.csv"), [["id", "arm", "spend"], *rows], **layout)
        try:
            found = cells(read(path=Path(folder, "a.csv")))
        except StudyError:
            return
    for row, written in zip(found, rows, strict=True):
        for cell, text in zip(row, written, strict=True):
            is_quoted = text.strip().endswith('"') and text.lstrip("= \t\n").startswith('"')
            assert cell == text.strip() or is_quoted


@st.composite
def numbers(draw, marks):
    places, size = draw(st.integers(0, 4)), draw(st.sampled_from([10, 3000, 10**7]))
    whole = st.integers(draw(st.sampled_from([0, -size * 10**places])), size * 10**places)
    values = [n / 10**places for n in draw(st.lists(whole, min_size=12, max_size=12))]
    shape = draw(st.sampled_from(["{}", "{}", "${}", "{} EUR", " {} "]))
    texts = [f"{v:,.{places}f}".translate({46: marks[0], 44: marks[1]}) for v in values]
    if places and draw(st.booleans()):
        texts = [text.rstrip("0").rstrip(marks[0]) for text in texts]
    return values, [shape.format(text) for text in texts]


@st.composite
def dates(draw, spelling):
    last = draw(st.sampled_from([date(2020, 1, 12), date(2029, 12, 31)]))
    days = draw(st.lists(st.dates(date(2020, 1, 1), last), min_size=12, max_size=12))
    return [(day - date(1970, 1, 1)).days for day in days], [d.strftime(spelling) for d in days]


@st.composite
def tables(draw):
    """Columns of values and their texts, as one person's spreadsheet would write them."""
    column = numbers(draw(st.sampled_from(MARKS))) | dates(draw(st.sampled_from(DATES)))
    return draw(st.lists(column, min_size=1, max_size=6))


@settings(SEEDED, max_examples=4 * TIMES, phases=[Phase.generate])
@given(tables(), LAYOUTS)
def test_numbers_and_dates_keep_their_values(columns, layout):
    names = [f"c{at}" for at in range(len(columns))]
    rows = [["mail", "1", *row] for row in zip(*(texts for _, texts in columns), strict=True)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save(folder / "a.csv", [["arm", "y", *names], *rows], **layout)
        asked = study(folder / "a.csv", "arm", "control", ["y"], names)
        built = replay.build(asked, folder, "+stg_uplift__rows")
    problems = built.table("stg_uplift__columns").set_index("column_name").problem
    found = built.query("from stg_uplift__rows order by row_id")
    assert found.stray.isna().all() or problems.notna().any()
    for at, (values, texts) in enumerate(columns):
        if pd.isna(problems[f"c{at}"]):
            assert found[f"f{at}"].tolist() == pytest.approx(values), texts

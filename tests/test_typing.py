"""Text becomes numbers, dates and labels in SQL. One wide file holds many spellings of the same values."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks import replay
from studies import study
from upliftdb import StudyError

ROWS = 400
SWAP = str.maketrans(",.", ".,")
NUMBERS = {
    "plain": lambda v: f"{v:.2f}",
    "thousands": lambda v: f"{v:,.2f}",
    "comma": lambda v: f"{v:.2f}".translate(SWAP),
    "european": lambda v: f"{v:,.2f}".translate(SWAP),
    "french": lambda v: f"{v:,.2f}\u00a0€".replace(",", "\u202f").replace(".", ","),
    "swiss": lambda v: f"CHF {v:,.2f}".replace(",", "'"),
    "dollars": lambda v: f"-${-v:,.2f}" if v < 0 else f"${v:,.2f}",
    "accounts": lambda v: f"({-v:,.2f})" if v < 0 else f" {v:,.2f} ",
    "scientific": lambda v: f"{v:.9E}",
    "percent": lambda v: f"{100 * v:.0f}%",
    "wide": lambda v: f"{v:.2f}円".translate(
        str.maketrans("0123456789.-", "０１２３４５６７８９．－")
    ),
}
DATES = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%m/%d/%Y",
    "%d-%b-%y",
    "%B %d, %Y",
    "%Y年%m月%d日",
    "%Y-%m-%dT00:00:00Z",
    "%m/%d/%y 12:00 AM",
]
TRUTHS = [("1", "0"), ("TRUE", "FALSE"), ("Yes", "no"), ("Y", "N"), ("はい", "いいえ")]
GAPS = ["", "NA", "N/A", "null", "#N/A", "-", "NaN", "."]


def build(table, folder, select, control="control", separator=",", **more):
    table.to_csv(folder / "a.csv", sep=separator, index=False)
    features = [name for name in table if name not in ("arm", "y", "id")]
    return replay.build(
        study(folder / "a.csv", "arm", control, ["y"], features, **more), folder, select
    )


def base(rows=ROWS):
    return pd.DataFrame({"arm": np.resize(["control", "mail"], rows), "y": np.arange(rows) % 3})


@pytest.mark.parametrize(("seed", "separator"), [(0, ","), (1, ";")])
def test_any_spelling_gives_the_same_value(tmp_path, seed, separator):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=ROWS) * 10.0 ** rng.integers(0, 7, ROWS)).round(2)
    days = pd.Timestamp("1995-01-01") + pd.to_timedelta(rng.integers(0, 12_000, ROWS), "D")
    flags, is_gap = rng.random(ROWS) < 0.5, rng.random(ROWS) < 0.1
    columns = {name: [spell(value) for value in values] for name, spell in NUMBERS.items()}
    columns |= {f"date{at}": days.strftime(spelling) for at, spelling in enumerate(DATES)}
    columns |= {f"truth{at}": np.where(flags, *pair) for at, pair in enumerate(TRUTHS)}
    table = base().assign(
        **{name: np.where(is_gap, rng.choice(GAPS, ROWS), c) for name, c in columns.items()}
    )
    units = build(table, tmp_path, "+uplift__units", separator=separator).query(
        "from uplift__units order by unit_id::int"
    )
    for name in columns:
        expected = values if name in NUMBERS else days if name.startswith("date") else 1.0 * flags
        pd.testing.assert_series_equal(
            units[name], pd.Series(expected, name=name).mask(is_gap), check_dtype=False, rtol=1e-9
        )


def test_late_decimals_countries_labels_and_a_total_row(tmp_path):
    table = base(100_002).assign(
        arm=lambda t: np.resize(
            [" Control", "mail", "control", "Mail ", "CONTROL", "Ｍａｉｌ"], len(t)
        ),
        late=lambda t: ["2"] * (len(t) - 1) + ["2.6"],
        country=lambda t: np.resize(["NA", "jp", "JP", "JP"], len(t)),
        city=lambda t: np.resize(["Liège", "Liège", "Lie\u0300ge"], len(t)),
        band=lambda t: np.resize(["18_24", "25_34"], len(t)),
    )
    table.loc[len(table)] = ["", 100_002, "Total", "", "", ""]
    built = build(table, tmp_path, "+uplift__units +uplift__row_counts +int_uplift__input_findings")
    units = built.table("uplift__units")
    assert units.late.max() == 2.6 and units.arm.nunique() == 2 and units.city.nunique() == 1
    assert set(units.country) == {"NA", "JP"} and set(units.band) == {"18_24", "25_34"}
    assert built.table("uplift__row_counts").n.sum() == 100_002
    assert (
        "totals (1)" in built.query("select max(_uplift_note) from stg_uplift__source").iloc[0, 0]
    )
    assert built.table("int_uplift__input_findings").empty


@pytest.mark.parametrize(
    ("control", "labels"), [("No", ["No", "Yes"]), ("0", ["0.0", "1.0"]), (False, ["off", "on"])]
)
def test_a_control_label_matches_however_yaml_typed_it(tmp_path, control, labels):
    built = build(
        base().assign(arm=labels * (ROWS // 2)), tmp_path, "+int_uplift__arm_spellings", control
    )
    assert (
        built.query("select arm from int_uplift__arm_spellings order by arm_id").arm.tolist()
        == labels
    )


def test_ambiguous_and_stray_values_get_a_message(tmp_path):
    table = base().assign(
        price="1,234", day="03/04/2024", age=["30"] * 7 + ["thirty"] + ["40"] * (ROWS - 8)
    )
    messages = "\n".join(
        build(table, tmp_path, "+int_uplift__input_findings")
        .table("int_uplift__input_findings")
        .message
    )
    assert "'price', '1,234' could be a decimal or thousands" in messages
    assert "'day', '03/04/2024' could be day or month first" in messages
    assert "Row 9: column 'age' holds 'thirty'" in messages

    source = {
        "path": tmp_path / "a.csv",
        "decimal": ".",
        "date_order": "dmy",
        "null_values": ["thirty"],
    }
    settings = study(source, "arm", "control", ["y"], ["price", "day", "age"])
    units = replay.build(settings, tmp_path, "+uplift__units").table("uplift__units")
    assert (units.price[0], units.day[0].month, units.age.count()) == (1234, 4, ROWS - 1)


def test_the_other_columns_settle_a_decimal_mark_and_the_checks_say_so(tmp_path):
    table = base().assign(y=["617", "1.410", "1.410", "617"] * (ROWS // 4), basket="1816,84")
    built = build(table, tmp_path, "+uplift__checks")
    assert set(built.table("stg_uplift__rows").y0) == {617, 1410}
    assert built.table("uplift__checks").set_index("check_name").message["source"] == (
        "Read 400 rows from a.csv, as utf-8 text with commas between cells. "
        "The decimal mark is a comma."
    )


def test_unsettled_thousands_odd_signs_and_a_subtotal_get_a_message(tmp_path):
    table = base().assign(
        price=["617", "1.410"] * (ROWS // 2), past=[f"{n}‰~" for n in range(ROWS)]
    )
    table.loc[ROWS] = ["mail", table.y[table.arm == "mail"].sum(), "617", "1‰~"]
    built = build(table, tmp_path, "+int_uplift__input_findings")
    messages = "\n".join(built.table("int_uplift__input_findings").message)
    assert "'price', '1.410' could be a decimal or thousands" in messages
    assert "'past' holds numbers with an unknown sign" in messages
    assert "Row 402 looks like a total" in messages


def test_bad_sql_is_explained(tmp_path):
    with pytest.raises(StudyError, match=r"`where` or `derive` fails: .*contry"):
        build(base(), tmp_path, "+stg_uplift__rows", where="contry = 'JP'")


def test_every_row_is_accounted_for(churn):
    counts = churn.table("row_counts").groupby("reason").n.sum()
    assert counts.to_dict() == {"left out by where": 90, "no treatment": 5, "used": 8905}
    sizes = churn.table("naive").groupby("outcome").n_control.first()
    assert sizes["購入金額"] == pytest.approx(0.95 * sizes["状態"], rel=0.02)
    assert {'a"b', "{{ x }}", "order", "国"} <= set(churn.table("units"))


def test_where_does_not_compare_dates_as_text_nor_blanks_pass_for_no(tmp_path):
    table = base().assign(
        signup=["unknown"] + ["31/03/2019"] * (ROWS - 1),
        status=["Churned", "Churned", "", ""] * (ROWS // 4),
    )
    table.to_csv(tmp_path / "a.csv", index=False)
    outcomes = ["y", {"column": "status", "positive": "Churned"}]
    settings = study(tmp_path / "a.csv", "arm", "control", outcomes, where="signup >= '2024-01-01'")
    found = replay.build(settings, tmp_path, "+int_uplift__input_findings").table(
        "int_uplift__input_findings"
    )
    assert (
        found.message.str.contains("holds dates, and also 'unknown'|wherever it is not blank").sum()
        == 2
    )


def test_nan_in_a_parquet_file_is_missing(tmp_path):
    """Arrow writes NumPy's NaN as it is, and leaves it out of the file's statistics."""
    y = np.where(np.arange(ROWS) % 10 == 0, np.nan, np.arange(ROWS) / 7)
    columns = {"arm": ["control", "mail"] * (ROWS // 2), "y": y, "x": y[::-1]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    settings = study(tmp_path / "a.parquet", "arm", "control", ["y"], ["x"])
    rows = replay.build(settings, tmp_path, "+stg_uplift__rows")
    assert rows.query("select count(y0), count(f0) from stg_uplift__rows").iloc[0].tolist() == [
        360,
        360,
    ]

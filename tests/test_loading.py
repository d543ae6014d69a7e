import gzip

import duckdb
import pandas as pd
import pytest

from upliftdb import StudyError
from upliftdb.loading import in_place, load, open_source
from upliftdb.loading.header import Wanted
from upliftdb.study.sections import Source

CLEAN = "id,arm,spend\n007,control,2.5\n#1,mail,\n12345678901234567890,mail,3\n"
EXPECTED = [["007", "control", "2.5"], ["#1", "mail", ""], ["12345678901234567890", "mail", "3"]]


def read(names=("id", "arm", "spend"), **source):
    wanted = Wanted(dict.fromkeys(names, "features"))
    return load(open_source(Source(**source), wanted), wanted).read_pandas()


def cells(table):
    return table.iloc[:, :-4].to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "sep=,\n" + CLEAN,
        "Spring campaign, final\n\n" + CLEAN,
        CLEAN.replace("\n#", "\n\n,,\n#") + "\n\n",
        CLEAN.replace("id,arm,spend", '" ID ",Arm,SPEND'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    (tmp_path / "exp[1].csv").write_text(text, newline="")
    assert cells(read(path=tmp_path / "exp[1].csv")) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "header", "levels"),
    [
        ("cp932", "購入金額", ["東京都", "大阪府", "北海道"]),
        ("gbk", "购买金额", ["北京市", "上海市", "广东省"]),
        ("utf-16", "購入金額", ["東京都", "München"]),
        ("cp1252", "Größe", ["München", "Köln", "Besançon"]),
    ],
)
def test_the_encodings_that_excel_writes(tmp_path, encoding, header, levels):
    (tmp_path / "a.csv").write_text(
        f"id,{header}\n" + "".join(f"1,{x}\n" for x in levels * 20), encoding
    )
    assert read(["id", header], path=tmp_path / "a.csv")[header].tolist() == levels * 20


def test_every_kind_of_source(tmp_path):
    table = pd.DataFrame(EXPECTED, columns=["id", "arm", "spend"])
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    (tmp_path / "parts").mkdir()
    table[:1].to_parquet(tmp_path / "parts/1.parquet", index=False)
    table[1:].to_parquet(tmp_path / "parts/2.parquet", index=False)
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"note": ["read me"]}).to_excel(book, sheet_name="notes")
        table.to_excel(book, sheet_name="data", startrow=2, index=False)
    with duckdb.connect(tmp_path / "a.duckdb") as database:
        database.execute("create schema marts")
        database.from_df(table).create("marts.campaign")
    for name in ("a.csv.gz", "parts", "a.xlsx"):
        assert cells(read(path=tmp_path / name)) == EXPECTED
    assert cells(read(database=tmp_path / "a.duckdb", table="marts.campaign")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("id,arm,spend\n", "no rows"),
        (CLEAN.replace("spend", "spent"), "'spend', which is not in a.csv. Did you mean 'spent'"),
        (CLEAN.replace("\n", ",arm\n"), "2 columns called 'arm'"),
        ("Title\n" + CLEAN + "Total,5.5\n", "Row 6 of a.csv has 2 cells"),
        (CLEAN.replace("2.5", "2,5"), "Row 2 of a.csv has 4 cells"),
        (CLEAN.replace("2.5", '"2.5'), "Row 2 .* quotation mark"),
        (CLEAN.replace("2.5", "9" * 200_000), "Row 2 .* 100,000 bytes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_gets_a_message(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(StudyError, match=message):
        read(path=tmp_path / "a.csv")


def test_a_quoted_cell_may_span_lines(tmp_path):
    (tmp_path / "a.csv").write_text('id,arm,spend,note\n1,mail,2,"called,\nno answer"\n2,mail,3,\n')
    assert cells(read(path=tmp_path / "a.csv")) == [["1", "mail", "2"], ["2", "mail", "3"]]


def copied(file, names):
    numbers = in_place.Numbers(names, is_guess=True)
    wanted = Wanted(dict.fromkeys(names, "features"))
    return duckdb.sql(in_place.query(Source(path=file), wanted, numbers, file.parent)).df()[names]


def test_only_columns_that_can_be_nothing_else_are_copied_as_numbers(tmp_path):
    cells = {
        "first_decimal": ["0.5", "2"],
        "decimal": ["1.410", "2.25"],
        "whole": ["7", ""],
        "in_doubt": ["1.410", "617"],
        "words": ["nan", "Infinity"],
        "mixed": ["3", "NA"],
        "blank": ["", ""],
    }
    pd.DataFrame(cells).to_csv(file := tmp_path / "a.csv", index=False)
    numbers = copied(file, [*cells]).select_dtypes("number").fillna(-1)
    assert numbers.to_dict("list") == {"decimal": [1.41, 2.25], "whole": [7, -1]}


@pytest.mark.parametrize("late", ["NA", "1.410", "2.5", "$5"])
def test_a_late_cell_that_is_no_whole_number_leaves_the_column_text(tmp_path, late):
    rows = f"7,{'x' * 200}\n" * 50_000
    (file := tmp_path / "a.csv").write_text(f"visits,note\n{rows}{late},x\n")
    assert copied(file, ["visits"]).visits.value_counts().to_dict() == {"7": 50_000, late: 1}

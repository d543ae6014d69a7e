"""Each kind of file that was once misread or refused. The tests make their own files."""

import gzip
import json
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from test_loading import CLEAN, EXPECTED, cells, read
from upliftdb import StudyError

TABLE = pd.DataFrame(EXPECTED, columns=["id", "arm", "spend"])
ROWS = "".join(f"{n},{'mail' if n % 2 else 'control'},{n}.5\n" for n in range(1, 41))


def saved(tmp_path, text, name="a.csv"):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(text)
    return tmp_path / name


def workbook(tmp_path, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", ",\n").replace("spend,", "spend"),
        CLEAN.replace("spend", "spend,"),
        CLEAN.replace(",mail", ', "mail"'),
        CLEAN.replace("007", '="007"'),
        CLEAN + "\n(3 rows affected)\n",
        CLEAN + "Total,,5.5\n",
        CLEAN.replace("\n#", "\nTotal control,control,\n#") + "mail Total,mail,3\n",
        CLEAN.replace("\n#", "\nid,arm,spend\n#"),
    ],
)
def test_what_is_no_unit_or_no_value_is_left_out(tmp_path, text):
    assert cells(read(path=saved(tmp_path, text))) == EXPECTED


def test_every_line_is_accounted_for(tmp_path):
    text = "Spring\n" + CLEAN.replace("\n#", "\n\n,,\n#").replace(",", ";") + "Total;;5.5\n"
    assert read(path=saved(tmp_path, text))._uplift_note.dropna().item() == (
        "Read 3 rows from a.csv, as utf-8 text with semicolons between cells. "
        "Skipped: lines above the header (1), empty lines (2), totals (1)."
    )


def test_a_plan_or_a_firm_called_total_is_no_total(tmp_path):
    text = "id,arm,spend,plan\n" + ROWS.replace("\n", ",Total\n") + "41,mail,,Total\n"
    assert len(read(path=saved(tmp_path, text))) == 41
    firms = "firm,id,arm,spend\n" + "".join(f"Acme,{row}\n" for row in ROWS.split())
    assert len(read(path=saved(tmp_path, firms + "Total,41,mail,\nTotal Wine,42,mail,\n"))) == 42
    text = "id,arm,spend,opt_out\n" + ROWS.replace("\n", ",no\n") + "41,mail,,total\n"
    assert len(read(path=saved(tmp_path, text + "Total général,,820,\nAverage,,20,\n"))) == 41


@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize("below", [1, 25])
def test_two_stray_quotes_in_any_column_do_not_swallow_rows(tmp_path, column, below):
    rows = [line.split(",") for line in ("id,arm,spend\n" + ROWS).splitlines()]
    for number, row in enumerate(rows):
        row.insert(
            column, {0: "note", 5: '"call back', 5 + below: 'wants the 27"'}.get(number, "ok")
        )
    with pytest.raises(StudyError, match=r"Row 6 .* quotation mark"):
        read(path=saved(tmp_path, "\n".join(map(",".join, rows))))


def test_a_note_with_lines_and_commas_is_one_cell(tmp_path):
    note = '"Called.\nWants scarlet, blue, green, pink"'
    text = f"id,arm,spend,note\n1,mail,2,{note}\n2,mail,3,\n"
    assert cells(read(path=saved(tmp_path, text))) == [["1", "mail", "2"], ["2", "mail", "3"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,arm,spend\n" + ROWS.replace("\n", ",x\n"), "R's row names"),
        ("a.csv", "id,arm,spend\n" + ROWS + "41,mail\n", "Row 42 .* add its missing cells"),
        ("a.csv", "id,arm,spend\n" + ROWS.replace("\n", ",\n") * 6 + "1,mail,2,5\n", "Row 242"),
        ("a.xls", "<table><tr><td>id</td></tr></table>", "web page"),
        ("a.json", json.dumps([{"id": 1}]), "Line 1 .* JSON object"),
        ("a.zip", CLEAN, "not a zip file"),
        ("delta/_delta_log/0.json", "{}", "is a Delta table"),
    ],
    ids=lambda text: text[:12],
)
def test_a_file_is_refused_for_its_real_cause(tmp_path, name, text, message):
    saved(tmp_path, text, name)
    with pytest.raises(StudyError, match=message):
        read(path=tmp_path / name.split("/")[0])


def test_several_files_read_as_one_table(tmp_path):
    first = saved(tmp_path, TABLE[:1].to_csv(index=False), "parts/a.csv")
    second = saved(tmp_path, TABLE.iloc[1:, ::-1].to_csv(index=False, sep=";"), "parts/b.CSV")
    saved(tmp_path, "Made on Monday", "parts/README.txt")
    with zipfile.ZipFile(tmp_path / "a.csv.ZIP", "w") as archive:
        archive.write(first, "export/a.csv")
        archive.write(second, "export/b.csv")
        archive.writestr("__MACOSX/._a.csv", "\0")
    for path in ("parts", "parts/?.[cC]*", "a.csv.ZIP"):
        assert cells(read(path=tmp_path / path)) == EXPECTED
    assert read(path=[first, second])._uplift_line.tolist() == [2, 4, 5]
    saved(tmp_path, "id,arm\n1,mail\n", "parts/c.txt")
    with pytest.raises(StudyError, match=r"'spend', which is not in c\.txt"):
        read(path=tmp_path / "parts")


def test_other_names_json_lines_and_no_header(tmp_path):
    (tmp_path / "A.CSV.GZ").write_bytes(gzip.compress(CLEAN.encode()))
    TABLE.to_parquet(tmp_path / "a.parquet.gzip", compression="gzip")
    lines = '{"id": "007", "arm": "control", "spend": 2.5}\n\n{"arm": "mail", "id": "#1", "spend": ""}\n'
    saved(tmp_path, lines + '{"id": 12345678901234567890, "arm": "mail", "spend": 3}', "a.jsonl")
    for name in ("A.CSV.GZ", "a.parquet.gzip", "a.jsonl"):
        assert cells(read(path=tmp_path / name)) == EXPECTED
    bare = saved(tmp_path, CLEAN.split("\n", 1)[1].replace(",", ";"))
    assert cells(read(path=bare, columns=list(TABLE))) == EXPECTED


@pytest.mark.parametrize("is_also_inside", [False, True])
def test_a_partition_keeps_its_zeros(tmp_path, is_also_inside):
    for store in ("007", "010"):
        (tmp_path / f"store={store}").mkdir()
        part = TABLE.assign(store=store) if is_also_inside else TABLE
        part.to_parquet(tmp_path / f"store={store}/0.parquet")
    assert read(["store"], path=tmp_path).store.tolist() == ["007"] * 3 + ["010"] * 3


def test_parquet_types_become_plain_ones(tmp_path):
    columns = {
        "sent": pa.array([pd.Timestamp("2024-04-16", tz="Asia/Tokyo")]),
        "gap": pa.array([timedelta(hours=36)]),
        "half": pa.array(np.float16([0.5])),
        "blob": pa.array([b"web"]),
    }
    pq.write_table(pa.table(columns | {"unused": [[1]]}), tmp_path / "a.parquet")
    found = read(list(columns), path=tmp_path / "a.parquet")
    assert cells(found) == [[pd.Timestamp("2024-04-16"), 1.5, 0.5, "web"]]


def test_a_workbook_reads_as_it_is_shown(tmp_path):
    def change(sheet):
        for cell in sheet["A"]:
            cell.number_format = "0000"
        sheet.merge_cells("B2:B3")
        hidden = sheet.parent.copy_worksheet(sheet)
        hidden.sheet_state = "hidden"

    rows = [list(TABLE), [7, "mail", 2], [12, None, "#DIV/0!"], [12345, "control", None]]
    found = cells(read(path=workbook(tmp_path, rows, change)))
    assert found == [["0007", "mail", "2"], ["0012", "mail", "#DIV/0!"], ["12345", "control", ""]]


def test_true_decimals_in_a_workbook_need_no_decimal_mark(tmp_path):
    file = workbook(tmp_path, [list(TABLE), [1, "mail", 1.234], [2, "mail", 617]])
    assert read(path=file).spend.tolist() == [1.234, 617]


def test_a_formula_with_no_value_is_not_a_blank(tmp_path):
    file = workbook(tmp_path, [list(TABLE), [1, "mail", 2], [2, "mail", "=A3*2"]])
    with pytest.raises(StudyError, match=r"Cell C3 .* never calculated"):
        read(path=file)
    assert len(read(["id", "arm"], path=file)) == 2


def test_a_folder_loses_no_table_to_its_name_and_gains_no_side_file(tmp_path):
    saved(tmp_path, TABLE[:1].to_csv(index=False), "parts/a.csv")
    saved(tmp_path, TABLE[1:].to_csv(index=False), "parts/schema-b.csv")
    saved(tmp_path, '{"files": 2}', "parts/manifest.json")
    assert cells(read(path=tmp_path / "parts")) == EXPECTED
    (tmp_path / "typed").mkdir()
    TABLE.to_parquet(tmp_path / "typed/license-holders.parquet")
    saved(tmp_path, "Made on Monday", "typed/notes.txt")
    assert len(read(path=tmp_path / "typed")) == len(TABLE)

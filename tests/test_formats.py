"""What users stored with a release opens whole in every later one."""

import dataclasses
import json
import subprocess
import sys
import zipfile

import duckdb
import pandas as pd
import pytest

import upliftdb
from studies import ROOT
from upliftdb import StudyError, cli
from upliftdb.learners.serialisation import CLASSES
from upliftdb.results import store
from upliftdb.results.migrations import in_current_format
from upliftdb.steps import step

FORMATS = ROOT / "tests/formats"
KEPT = sorted(str(file.relative_to(FORMATS)) for file in FORMATS.glob("*/*.zip"))


def unpacked(name, folder):
    with zipfile.ZipFile(FORMATS / name) as archive:
        archive.extractall(folder)
    return upliftdb.Results(folder)


def model_columns(file):
    with duckdb.connect(file, read_only=True) as database:
        return {
            tag: sorted(database.table(f"main__work.{tag}").columns) for tag in store.MODEL_TABLES
        }


@pytest.mark.parametrize("name", KEPT)
def test_stored_results_open_export_score_and_keep_their_history(name, tmp_path):
    results = unpacked(name, tmp_path)
    stored, runs = results.database.read_bytes(), results.table("runs")
    tables = {table: results.table(table) for table in results.tables()}
    assert len(tables) == 30 and len(tables["uplift__units"]) == 2400

    assert cli.main(["export", str(tmp_path)]) == 0
    for table, rows in tables.items():
        exported = duckdb.read_parquet(str(tmp_path / f"parquet/{table}.parquet")).df()
        assert len(exported) == len(rows) and set(exported) >= set(rows), table
    assert runs.run_id[1] in (tmp_path / "report.html").read_text()
    assert len(pd.read_csv(tmp_path / "audience.csv")) == 2400

    study, again = tmp_path / "study.yml", tmp_path / "again.parquet"
    upliftdb.score(study, tmp_path / "new.csv", again, tmp_path, salt="kept")
    then, now = (
        pd.read_parquet(file).drop(columns="scored_at").set_index("unit_id").sort_index()
        for file in (tmp_path / "scored.parquet", again)
    )
    pd.testing.assert_frame_equal(now[list(then)], then, rtol=0, atol=1e-9)
    assert results.database.read_bytes() == stored

    history = upliftdb.run(study, tmp_path).table("runs")
    assert len(history) == 3
    pd.testing.assert_frame_equal(history[list(runs)][:2], runs)
    left = results.query("select table_name from duckdb_tables() where schema_name = 'main__work'")
    assert set(left.table_name) == {"contents", *store.MODEL_TABLES, *store.SCORE_TABLES}


@pytest.mark.parametrize("name", KEPT)
def test_a_migration_gives_the_tables_that_a_run_stores_today(name, tmp_path, churn):
    migrated = in_current_format(unpacked(name, tmp_path).database, tmp_path)
    assert model_columns(migrated) == model_columns(churn.database)


def test_no_stored_class_has_lost_a_field_or_needs_a_new_one(tmp_path):
    step("int_uplift__fitted")
    stored = {}

    def note(fields):
        stored[fields.get("$class")] = set(fields) - {"$class"}

    for name in KEPT:
        file = in_current_format(unpacked(name, tmp_path / name).database, tmp_path / name)
        with duckdb.connect(file, read_only=True) as database:
            (text,) = database.sql(
                "select content from main__work.model where part = 'model'"
            ).fetchall()[0]
        json.loads(text, object_hook=note)
    del stored[None]
    assert len(stored) >= 15
    for tag, names in stored.items():
        fields = dataclasses.fields(CLASSES[tag])
        required = {f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING}
        assert required <= names <= {field.name for field in fields}, tag


@pytest.mark.parametrize("folder", ["plain", "unlocked blocks"])
def test_a_damaged_file_and_a_busy_one_are_told_apart(tmp_path, folder):
    results = unpacked(KEPT[0], tmp_path / folder)
    export = ["export", str(results.folder)]

    def refusal():
        with pytest.raises(StudyError) as raised:
            results.table("naive")
        assert cli.main(export) == 2
        return str(raised.value)

    with duckdb.connect(results.database):
        assert "This program has" in refusal()
    code = (
        f"import duckdb; c = duckdb.connect({str(results.database)!r}); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1) as writer:
        writer.stdout.readline()
        assert "Another program has" in refusal()
        writer.communicate(b"\n")
    content = results.database.read_bytes()
    results.database.write_bytes(content[:12288] + bytes(byte ^ 1 for byte in content[12288:]))
    assert "is damaged" in refusal()


def test_the_steps_import_neither_scikit_learn_nor_lightgbm():
    code = "import sys; from upliftdb.steps import STEPS, step; [*map(step, STEPS)]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "upliftdb.learners.model" in loaded and not {"sklearn", "lightgbm"} & set(loaded)


def test_the_learners_import_without_a_database_dbt_or_a_file_reader():
    code = "import sys; from upliftdb.learners import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"duckdb", "dbt", "chardet", "python_calamine", "upliftdb.loading", "upliftdb.engines"}
    assert "upliftdb.learners.model" in loaded and not heavy & set(loaded)

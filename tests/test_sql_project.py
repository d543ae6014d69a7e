"""The dbt project says what each model is, and its own tests pass."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml

from studies import ROOT

PROJECT = ROOT / "dbt_project"
MODELS = {
    model["name"]: model | {"folder": file.parent}
    for file in PROJECT.glob("models/**/*.yml")
    for model in yaml.safe_load(file.read_text(encoding="utf-8")).get("models", [])
}
PUBLIC = {name for name in MODELS if name.startswith("uplift__")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One place for every dbt command, so that the project is parsed once."""
    return tmp_path_factory.mktemp("sql_project")


def dbt_test(folder, *selection):
    """The result of each selected test on folder/results.duckdb."""
    outcome = folder / "target/run_results.json"
    outcome.unlink(missing_ok=True)
    command = [Path(sys.executable).parent / "dbt", "test", *selection]
    command += ["--target-path", outcome.parent, "--log-path", folder]
    env = os.environ | {"UPLIFT_DATABASE": str(folder / "results.duckdb")}
    done = subprocess.run(command, cwd=PROJECT, env=env, capture_output=True, text=True)
    assert outcome.exists(), done.stdout[-3000:]
    return json.loads(outcome.read_text(encoding="utf-8"))["results"]


def test_every_model_has_its_grain_described_in_its_own_folder():
    files = [file for file in PROJECT.glob("models/**/*") if file.suffix in (".sql", ".py")]
    assert {file.stem: file.parent for file in files} == {
        name: model["folder"] for name, model in MODELS.items()
    }
    for name, model in MODELS.items():
        assert model["description"].startswith("One row"), name


def test_every_public_table_has_a_key_test():
    assert "uplift__effects" in PUBLIC
    for name in PUBLIC:
        assert any("uplift.unique_key" in test for test in MODELS[name].get("data_tests", [])), name


@pytest.mark.parametrize("study", ["churn", "cps"])
def test_the_key_tests_find_planted_faults_and_no_others(study, request, folder):
    shutil.copy(request.getfixturevalue(study).folder / "results.duckdb", folder)
    with duckdb.connect(folder / "results.duckdb") as database:
        database.execute(
            """insert into uplift__naive from uplift__naive limit 1;
            update uplift__policies set policy = null where policy = 'treat_none';
            insert into uplift__row_counts (reason, arm) values ('twice', null), ('twice', null), ('once', null)"""
        )
    results = dbt_test(folder, "--select", "tag:uplift_keys", "--exclude", "tag:uplift_score")
    failures = {result["unique_id"].split(".")[2]: result["failures"] for result in results}
    trained = [name for name in PUBLIC if MODELS[name]["folder"].name != "score"]
    assert failures == {f"{name.replace('__', '_')}_key": 0 for name in trained} | {
        "uplift_naive_key": 1,
        "uplift_policies_key": 1,
        "uplift_row_counts_key": 1,
    }


def test_the_cleaning_macros_pass_their_unit_tests(folder):
    results = dbt_test(folder, "--select", "path:models/macro_tests")
    assert len(results) >= 6
    assert [result["message"] for result in results if result["status"] != "pass"] == []

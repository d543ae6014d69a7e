"""It runs in any folder, on any size of machine, and with nowhere to keep a cache."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
from packaging.specifiers import SpecifierSet

import upliftdb
from studies import ROOT, plain_table, study
from upliftdb import StudyError, pipeline
from upliftdb.engines import database, dbt_runner, manifest_cache

PACKAGE = ROOT / "models_py/upliftdb"


@pytest.mark.system
def test_any_folder_name_runs_on_a_cold_cache_and_spoils_no_later_run(tmp_path, monkeypatch):
    monkeypatch.setattr(manifest_cache, "user_cache_path", lambda _: tmp_path / "cache")
    for at, name in enumerate(['#1 50% it\'s "a" {{ b }} [c]*; é', "why?"]):
        (parent := tmp_path / str(at)).mkdir()
        run_and_score_in(parent, name)


def run_and_score_in(tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    table = plain_table(400)
    table.to_csv(folder / "data.csv", index=False)
    settings = study(str(folder / "data.csv"), "arm", "control", ["y"], ["a"], learners=["t"])
    means = table.groupby("arm").y.mean()

    naive = upliftdb.run(settings, folder).table("naive")
    assert naive.uplift.tolist() == pytest.approx([means.treated - means.control])
    pipeline.export(folder)
    for place in (folder, tmp_path / "a\\b"):
        upliftdb.score(settings, folder / "data.csv", place / "scores.csv", folder)
        assert len(pd.read_csv(place / "scores.csv")) == 400
    assert {file.name for file in tmp_path.iterdir()} == {name, "a\\b"}
    with pytest.raises(StudyError, match="DuckDB cannot open files under"):
        upliftdb.run(settings, tmp_path / "a\\b")


@pytest.mark.fast
@pytest.mark.parametrize("fault", ["none", "damaged", "edited", "decode", "encode", "no home"])
def test_any_failure_of_the_manifest_cache_means_parsing(fault, tmp_path, monkeypatch):
    def fail(_):
        raise RuntimeError

    monkeypatch.setattr(manifest_cache, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(manifest_cache, "encode_manifest", fail if fault == "encode" else bytes)
    monkeypatch.setattr(manifest_cache, "decode_manifest", fail if fault == "decode" else bytes)
    assert manifest_cache.cached_manifest(tmp_path, "", lambda: b"first") == b"first"
    if fault == "damaged":
        (file,) = (tmp_path / "cache").iterdir()
        file.write_bytes(file.read_bytes()[:-1])
    elif fault == "edited":
        (tmp_path / "dbt_project.yml").write_text("name: other")
    elif fault == "no home":
        monkeypatch.setattr(manifest_cache, "user_cache_path", fail)
    expected = b"first" if fault == "none" else b"second"
    assert manifest_cache.cached_manifest(tmp_path, "", lambda: b"second") == expected


def test_the_real_project_is_kept_and_not_parsed_again(plain):
    def parse():
        raise AssertionError("The project was parsed again.")

    manifest = manifest_cache.cached_manifest(dbt_runner.PROJECT, "build.duckdb None None", parse)
    assert "model.uplift.uplift__answers" in manifest.nodes


@pytest.fixture
def install(tmp_path):
    """A copy of the package, beside which nothing can be written, even by root."""
    copy = tmp_path / "upliftdb"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(copy.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    return copy


def compiled_fill(install, home):
    """Run a kernel of histograms.py that uses a constant of binning.py: its cell and cache hits."""
    code = """
import numpy as np
from upliftdb.learners.forest.histograms import Data, fill
cells, one = np.zeros((128, 4), np.int32), np.ones(1, np.int32)
data = Data(np.zeros((1, 1), np.uint64), one, one, 2, one, 1.0, one, 1.0)
fill(cells, data, np.zeros(1, np.uint32), np.ones(1, bool))
print(cells[:, 0].argmax(), "hits", len(fill.stats.cache_hits))
"""
    env = {"PYTHONPATH": str(install.parent), "HOME": str(home)}
    return subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip()


@pytest.mark.system
def test_kernels_run_from_a_read_only_install_with_no_home(install):
    assert compiled_fill(install, os.devnull) == "64 hits 0"


@pytest.mark.system
def test_kernels_are_cached_until_a_file_that_they_use_changes(install, tmp_path):
    assert compiled_fill(install, tmp_path) == "64 hits 0"
    assert compiled_fill(install, tmp_path) == "64 hits 1"
    file = install / "learners/forest/binning.py"
    file.write_text(file.read_text().replace("BINS = 64", "BINS = 32"))
    assert compiled_fill(install, tmp_path) == "32 hits 0"


@pytest.mark.fast
def test_memory_and_threads_keep_to_a_small_container_with_many_cores(tmp_path, monkeypatch):
    monkeypatch.delenv("UPLIFT_MEMORY_LIMIT", raising=False)
    monkeypatch.setattr(database, "cpu_count", lambda: 64)
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert int(database.memory_limit(2000, times=4).removesuffix("MB")) * 1e6 < 0.61 * physical

    monkeypatch.setattr(database, "_MOST_MEMORY", "1GB")
    assert 990 < int(database.memory_limit().removesuffix("MB")) <= 1000
    with database.connect(spill=tmp_path) as connection:
        assert connection.sql("select current_setting('threads')").fetchall() == [(3,)]
    assert database.threads("1GB", columns=2000) == 1
    assert database.threads("1TB") == 64
    with pytest.raises(StudyError, match="UPLIFT_MEMORY_LIMIT is 'lots'"):
        database.threads("lots")


def test_the_limit_and_threads_reach_the_connection_of_dbt(tmp_path):
    settings, _ = pipeline.resolve(study("data.csv", "arm", "control", ["y"]))
    query = "select current_setting('threads') as threads, current_setting('memory_limit') as most"
    outcome = dbt_runner.invoke(
        ["show", "--quiet", "--inline", query],
        settings,
        tmp_path / "build.duckdb",
        env=database.profile_variables("300MiB", columns=20),
        is_quiet=True,
    )
    assert tuple(outcome.result.results[0].agate_table[0]) == (1, "300.0 MiB")


@pytest.mark.fast
@pytest.mark.parametrize(("minor", "allowed"), [(10, False), (11, True), (13, True), (14, False)])
def test_pip_and_make_allow_the_same_pythons(minor, allowed):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (f"3.{minor}.1" in SpecifierSet(project["requires-python"])) == allowed
    (check,) = re.findall(r"-c '(.*version_info.*)'", (ROOT / "Makefile").read_text())
    code = f"import sys; sys.version_info = (3, {minor}, 1); {check}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (done.returncode == 0) == allowed


@pytest.mark.fast
@pytest.mark.parametrize(
    ("private", "module"),
    [
        (r"(from|import) dbt(?!\.cli\.main import dbtRunner)\b", "dbt_internals.py"),
        (r"_ConfigAliases|from lightgbm\.", "lightgbm_internals.py"),
        (r"njit", "kernels.py"),
    ],
)
def test_one_module_reaches_into_each_library(private, module):
    users = [f.name for f in PACKAGE.rglob("*.py") if re.search(private, f.read_text("utf-8"))]
    assert users == [module]

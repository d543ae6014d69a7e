import gc
import os
from pathlib import Path

import pytest
from filelock import FileLock

import deployed
import studies
import upliftdb
from benchmarks import replay


def pytest_configure(config):
    gc.set_threshold(100_000)


# These need no more than the one small study that `plain` builds.
FAST = (
    "test_checks",
    "test_loading",
    "test_matching",
    "test_metrics",
    "test_misreads",
    "test_study_file",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in FAST:
            item.add_marker(pytest.mark.fast)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("UPLIFT_DATA_DIR", studies.ROOT / "../shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"No public data in {folder}; set UPLIFT_DATA_DIR.")
    return folder


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, make) is a folder that make(folder) filled, one time for all test processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if os.environ.get("PYTEST_XDIST_WORKER") else root

    def folder_for(name, make):
        folder = root / name
        with FileLock(root / f"{name}.lock"):
            if not (folder / "done").exists():
                folder.mkdir(exist_ok=True)
                make(folder)
                (folder / "done").touch()
        return folder

    return folder_for


@pytest.fixture(scope="session")
def published(once):
    def results(name, settings):
        return upliftdb.Results(once(name, lambda folder: upliftdb.run(settings(folder), folder)))

    return results


@pytest.fixture(scope="session")
def hillstrom(once, data):
    def make(folder):
        study = studies.ROOT / "examples/hillstrom/study.yml"
        done = studies.uplift("run", study, "--source", data / "hillstrom.csv", "--out", folder)
        assert done.returncode == 0, done.stderr
        (folder / "terminal.txt").write_text(done.stdout)

    return upliftdb.Results(once("hillstrom", make))


@pytest.fixture(scope="session")
def cps(published, data):
    return published("cps", lambda _: studies.lalonde(data / "lalonde_cps.csv"))


@pytest.fixture(scope="session")
def cookie_cats(published, data):
    return published("cookie_cats", lambda _: studies.cookie_cats(data))


@pytest.fixture(scope="session")
def churn(published):
    """Japanese headers, hostile text, clusters, two arms, a goal of decrease, and a budget."""
    return published("churn", studies.write_churn)


@pytest.fixture
def plain(once):
    """A small built study to replay on other rows."""
    return replay.Replay(once("plain", lambda folder: replay.build(studies.plain(), folder)))


@pytest.fixture(scope="session")
def awkward(published):
    """The study of deployed.py, some new rows, and the list that `uplift score` makes of them."""
    results = published("awkward", deployed.write_study)
    with FileLock(results.folder / "lock"):
        new, scored = results.folder / "new.parquet", results.folder / "scored.parquet"
        if not scored.exists():
            deployed.new_rows(results).to_parquet(new)
            study = results.folder / "study.yml"
            upliftdb.score(study, new, scored, results.folder, salt=deployed.SALT)
    return results

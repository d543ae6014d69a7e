"""No run, however it ends, may damage earlier results."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest
import yaml

import upliftdb
from studies import plain_table, study, uplift
from upliftdb import StudyError, cli, pipeline
from upliftdb.engines.workspace import temporary_folder, workspace


def settings(folder, **more):
    return study(str(folder / "data.csv"), "arm", "control", ["y"], **more)


@pytest.fixture
def out(once, tmp_path):
    """A folder with a small study and its results."""

    def make(folder):
        plain_table(300).to_csv(folder / "data.csv", index=False)
        upliftdb.run(settings(folder), folder)

    shutil.copytree(once("small", make), tmp_path, dirs_exist_ok=True)
    (tmp_path / "study.yml").write_text(yaml.safe_dump(settings(tmp_path)))
    return tmp_path


def published(out):
    files = [
        *out.glob("parquet/*"),
        *(out / name for name in ("results.duckdb", "report.html", "audience.csv")),
    ]
    return {file.name: file.read_bytes() for file in files}


def hold(out, statement):
    """Another process that has the results open, until its input closes."""
    file = str(out / "results.duckdb")
    code = f"import duckdb; c = duckdb.connect({file!r}{statement}; print(flush=True); input()"
    process = subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    process.stdout.readline()
    return process


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": "nowhere.csv"}, "nowhere.csv does not exist"),
        ({"features": ["knid"]}, "Did you mean 'kind'"),
        (
            {"treatment": {"column": "arm", "control": "none"}},
            "'none', which is not in column 'arm'",
        ),
        ({"outcome": ["y"]}, "Did you mean 'outcomes'"),
    ],
)
def test_a_bad_study_exits_2_with_one_message(out, change, message):
    before = published(out)
    (out / "study.yml").write_text(yaml.safe_dump(settings(out) | change))
    done = uplift("run", out / "study.yml", "--out", out)
    assert done.returncode == 2 and message in done.stderr and done.stderr.count("\n") == 1
    assert published(out) == before


@pytest.mark.system
def test_killed_runs_lose_nothing_and_the_next_keeps_history_and_users_objects(out):
    with duckdb.connect(out / "results.duckdb") as database:
        database.execute(
            "create schema mine; create table mine.notes (id int primary key); insert into mine.notes values (7);"
            "create view summary as select uplift from uplift__naive; create macro twice(x) as 2 * x"
        )
    before = published(out)
    command = [sys.executable, "-m", "upliftdb", "run", out / "study.yml", "--out", out]
    for step, how in (
        ("[1/5]", signal.SIGKILL),
        ("[2/5]", signal.SIGINT),
        ("[3/5]", signal.SIGKILL),
        ("[5/5]", signal.SIGKILL),
    ):
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            next(line for line in process.stdout if line.startswith(step))
            while step == "[5/5]" and not (out / ".uplift/run/parquet").exists():
                assert process.poll() is None
            process.send_signal(how)
            assert "Traceback" not in process.communicate()[1] and process.returncode != 0
        assert published(out) == before

    reader = hold(out, ", read_only=True)")
    results = upliftdb.run(settings(out), out)
    reader.communicate(b"\n")
    runs = results.table("runs")
    assert len(runs) == runs.run_id.nunique() == 2 and runs.fingerprint.nunique() == 1
    assert results.query("select twice(id) as x from mine.notes, summary").x.tolist() == [14]
    assert published(out)["audience.csv"].count(runs.run_id[1].encode()) == 300


def test_a_full_disk_is_a_clear_error(out):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    before = published(out)
    done = uplift("run", out / "study.yml", "--out", out, preexec_fn=limit_file_size)
    assert (
        done.returncode == 2 and "File too large" in done.stderr and "Traceback" not in done.stderr
    )
    assert published(out) == before


def test_a_writer_keeps_its_file_and_the_run_keeps_its_results(out):
    writer = hold(out, "); c.execute('create table draft as select 1')")
    with pytest.raises(StudyError, match=r"results\.new\.duckdb"):
        upliftdb.run(settings(out), out)
    writer.communicate(b"\n")
    assert len(upliftdb.Results(out).query("from draft")) == 1
    with duckdb.connect(out / "results.new.duckdb", read_only=True) as kept:
        assert len(kept.sql("from uplift__scores, uplift__naive").columns) > 10


def test_a_second_run_into_the_folder_is_refused(out):
    with workspace(out):
        done = uplift("run", out / "study.yml", "--out", out)
    assert done.returncode == 2 and "Another run is writing" in done.stderr


def test_a_run_overwrites_nothing_that_is_not_its_own(out):
    from_results = study(
        {"database": out / "results.duckdb", "table": "uplift__units"}, "arm", "control", ["y"]
    )
    with pytest.raises(StudyError, match="would overwrite its source"):
        upliftdb.run(from_results, out)
    with duckdb.connect(out / "results.duckdb") as database:
        database.execute("update main__work.contents set format_version = 99")
    with pytest.raises(StudyError, match="has format 99"):
        upliftdb.run(settings(out), out)
    with duckdb.connect(out / "results.duckdb") as database:
        database.execute("drop table main__work.contents")
    with pytest.raises(StudyError, match="not made by upliftdb"):
        upliftdb.run(settings(out), out)
    (out / "other").mkdir()
    (out / "other/audience.csv").write_text("mine")
    with pytest.raises(StudyError, match=r"audience\.csv was not made by upliftdb"):
        upliftdb.run(settings(out), out / "other")


def test_the_files_can_be_made_again_from_the_database(out):
    before = published(out)
    (out / "report.html").unlink()
    shutil.rmtree(out / "parquet")
    assert uplift("export", out).returncode == 0
    assert published(out) == before


def test_a_query_that_cannot_spill_gets_more_memory(out, monkeypatch):
    limits = {1: "1MB", 4: "1GB"}
    monkeypatch.setattr(pipeline, "memory_limit", lambda columns, source, times: limits[times])
    assert len(upliftdb.run(settings(out), out).table("runs")) == 2
    limits[4] = "1MB"
    with pytest.raises(StudyError, match="raise UPLIFT_MEMORY_LIMIT"):
        upliftdb.run(settings(out), out)


def test_ctrl_c_just_after_the_rename_publishes_everything_and_says_so(out, monkeypatch, capsys):
    replace, open_when_replaced = Path.replace, []

    def replace_and_interrupt(file, target):
        # Windows refuses to rename from or onto a file that is open.
        for descriptor in Path("/proc/self/fd").glob("*"):
            with contextlib.suppress(OSError):
                if descriptor.readlink() in (file, target):
                    open_when_replaced.append(target)
        replace(file, target)
        if target == out / "results.duckdb":
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", replace_and_interrupt)
    assert cli.main(["run", str(out / "study.yml"), "--out", str(out)]) == 130
    assert capsys.readouterr().err == (
        f"Interrupted. The run had finished, and its results are in {out}.\n"
    )
    after = published(out)
    assert len(upliftdb.Results(out).table("runs")) == 2
    pipeline.export(out)
    assert published(out) == after
    assert open_when_replaced == []


def test_a_file_that_cannot_be_replaced_is_named_and_the_rest_are_published(out):
    (out / "audience.csv").unlink()
    (out / "audience.csv").mkdir()
    (out / "report.html").write_text("old")
    with pytest.raises(StudyError, match=r"up to date, but audience\.csv .* uplift export"):
        pipeline.export(out)
    assert (out / "report.html").stat().st_size > 1000


@pytest.mark.parametrize(
    "moment",
    [
        "sys.addaudithook(lambda event, about: event == 'import' and about[0] == 'duckdb' and stop())",
        # DuckDB reports an interrupted query as a RuntimeError.
        "import duckdb, threading; from upliftdb.results import exports; exports.write = lambda *_: "
        "(threading.Timer(0.3, stop).start(), [duckdb.execute('select sum(hash(range)) "
        "from range(200_000_000)').fetchall() for _ in range(100)])",
    ],
    ids=["start-up", "export"],
)
def test_ctrl_c_prints_no_traceback(out, moment):
    before = published(out)
    code = (
        f"import os, sys; stop = lambda: os.kill(os.getpid(), {signal.SIGINT:d}); {moment}; "
        "from upliftdb.cli import command; sys.exit(command())"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "export", out], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")
    assert published(out) == before


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_score_leaves_no_rows_behind(out, how):
    lists = out / "lists"
    words = ["score", out / "study.yml", out / "data.csv", "--out", out, "--to", lists / "new.csv"]
    command = [sys.executable, "-m", "upliftdb", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        while not list(lists.glob(".uplift-*/build.duckdb")):
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, how)
        # The process that cleans up holds this pipe too.
        assert b"Traceback" not in process.stderr.read()
    assert list(lists.iterdir()) == []


@pytest.mark.fast
def test_rows_left_by_a_power_cut_go_with_the_next_score_and_a_running_one_is_left_alone(tmp_path):
    (tmp_path / ".uplift-abcd1234").mkdir()
    (tmp_path / ".uplift-abcd1234/build.duckdb").touch()
    with temporary_folder(tmp_path) as running:
        (running / "build.duckdb").touch()
        with temporary_folder(tmp_path) as second:
            assert set(tmp_path.iterdir()) == {running, second}
            assert (running / "build.duckdb").exists()
    assert list(tmp_path.iterdir()) == []

"""Plain dbt: in the project's folder, and as a package in a host project."""

import datetime
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml

from studies import ROOT, plain_table, study, uplift
from test_docs import blocks

pytestmark = pytest.mark.system
# The `dbt` program, which takes a quarter less time if it seldom looks for garbage.
DBT = "import gc; gc.set_threshold(200_000); import atexit, dbt.cli.main as m; atexit.register(gc.freeze); m.cli()"


def dbt(folder, *words, code=0, **variables):
    env = (
        os.environ
        | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_PROFILES_DIR": str(folder)}
        | variables
    )
    done = subprocess.run(
        [sys.executable, "-c", DBT, *words], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout[-3000:]
    return done.stdout


def rows(file, sql):
    with duckdb.connect(file, read_only=True) as database:
        return database.sql(sql).fetchall()


@pytest.fixture(scope="session")
def repository(once):
    """The project's files as a git repository, whatever the state of the checkout."""

    if not shutil.which("git"):
        pytest.skip("These tests need git.")

    def make(folder):
        unwanted = shutil.ignore_patterns("target", "logs", "*.duckdb", "__pycache__", ".user.yml")
        for name in ("dbt_project", "models_py", "analyses"):
            shutil.copytree(ROOT / name, folder / name, ignore=unwanted, symlinks=True)
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / name, folder)
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for words in (
            ["init", "-b", "main"],
            ["add", "."],
            [*identity, "commit", "-m", "Add the project"],
        ):
            subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)

    return once("repository", make)


def test_plain_dbt_trains_tests_and_documents(repository, tmp_path):
    shutil.copytree(repository, tmp_path, dirs_exist_ok=True, symlinks=True)
    project = tmp_path / "dbt_project"
    dbt(project, "docs", "generate")
    assert len(list(project.glob("target/**/top_share_gain.sql"))) == 1
    dbt(project, "run", OMP_NUM_THREADS="2")
    assert "ERROR=0" in dbt(project, "test")
    assert rows(project / "uplift.duckdb", "select study, verdict from uplift__verdict") == [
        ("demo", "targeting_helps")
    ]


def test_dbt_run_refuses_to_train_on_a_failed_check_and_dbt_test_shows_it(tmp_path):
    plain_table().assign(b=lambda table: table.y).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "study.yml").write_text(
        yaml.safe_dump(study("data.csv", "arm", "control", ["y"], ["b"]))
    )
    command = ["dbt", tmp_path / "study.yml", "--out", tmp_path, "--"]
    done = uplift(*command, "run", "--select", "+int_uplift__fitted")
    assert done.returncode == 2 and "Feature 'b' gives away the outcome" in done.stdout
    done = uplift(*command, "test", "--select", "checks_pass")
    assert done.returncode == 2 and "FAIL 1 checks_pass" in done.stdout


def write_host(folder, package, models=None, **settings):
    folder.mkdir(exist_ok=True)
    (folder / "models").mkdir()
    plain_table(1000).to_parquet(folder / "campaign.parquet")
    (folder / "models/campaign.sql").write_text(
        f"select *, date '2024-03-01' as sent_at from '{folder}/campaign.parquet'"
    )
    (folder / "models/customers_now.sql").write_text(
        f"select unit_id, a from '{folder}/campaign.parquet' limit 50"
    )
    spring = study(
        {"ref": "campaign"}, "arm", "control", ["y"], ["a"], unit_id="unit_id", learners=["t"]
    )
    spring["test_split"] = 0.3
    del spring["name"]
    studies = {
        "spring": spring | {"score": {"ref": "customers_now"}} | settings,
        "autumn": spring | {"where": "b > 0"},
    }
    files = {
        "dbt_project.yml": {
            "name": "host",
            "profile": "host",
            "models": models or {},
            "vars": {"uplift": {"studies": studies}},
        },
        "profiles.yml": {
            "host": {
                "target": "dev",
                "outputs": {"dev": {"type": "duckdb", "path": "host.duckdb", "threads": 4}},
            }
        },
        "packages.yml": {"packages": [package]},
    }
    for name, content in files.items():
        (folder / name).write_text(yaml.safe_dump(content))
    if "local" in package:
        # This is all that `dbt deps` would do.
        (folder / "dbt_packages").mkdir()
        (folder / "dbt_packages/uplift").symlink_to(package["local"])
    else:
        dbt(folder, "deps")


def test_a_host_trains_two_studies_and_scores_without_retraining(repository, tmp_path):
    cap = yaml.safe_load(blocks("yaml", ROOT / "docs/programme.md")[1]) | {"assigned_at": "sent_at"}
    write_host(tmp_path, local(repository), {"+materialized": "table"}, **cap)
    dbt(tmp_path, "build", "--vars", "uplift_study: autumn", "--select", "+uplift__naive")
    dbt(tmp_path, "build", "--vars", "uplift_study: spring")
    file = tmp_path / "host.duckdb"
    sizes = "select study, n_treated + n_control from main_uplift_{}.uplift__naive"
    assert rows(file, sizes.format("spring")) == [("spring", 1000)]
    assert rows(file, sizes.format("autumn")) == [("autumn", (plain_table(1000).b > 0).sum())]

    (tmp_path / "models/customers_now.sql").write_text(
        f"select unit_id, a from '{tmp_path}/campaign.parquet'"
    )
    printed = dbt(
        tmp_path,
        "build",
        "--vars",
        "uplift_study: spring",
        "--select",
        "+stg_uplift__new_request",
        "tag:uplift_score+",
    )
    assert "int_uplift__fitted" not in printed
    same = """select count(*), max(abs(scored.uplift - audience.uplift))
        from main_uplift_spring.uplift__scored as scored
        join main_uplift_spring.uplift__audience as audience using (run_id, unit_id)"""
    assert rows(file, same) == [(1000, pytest.approx(0, abs=1e-12))]
    sends = "main_uplift_spring.uplift__sends"
    assert rows(file, f"select count(*) from {sends} group by scored_at order by scored_at") == [
        (50,),
        (1000,),
    ]
    first = f"from {sends} qualify scored_at = min(scored_at) over () and send_arm != 'control'"
    capped = rows(file, f"select unit_id from {sends} where status = 'ineligible' order by 1")
    assert capped and capped == rows(file, f"select unit_id from ({first}) order by 1")
    again = [
        "--select",
        "uplift__runs",
        "stg_uplift__study int_uplift__comparisons uplift__naive uplift__effects",
    ]
    dbt(tmp_path, "run", "--vars", "uplift_study: spring", *again)
    assert rows(file, "select count(distinct run_id) from main_uplift_spring.uplift__runs") == [
        (2,)
    ]


BY_DEVELOPER = """{% macro generate_schema_name(custom, node) %}
    {{ custom or env_var('DEVELOPER') }}
{% endmacro %}"""


def local(repository):
    return {"local": str(repository / "dbt_project")}


def places(folder, *words, **variables):
    """Parse with warnings as errors, and give each of the package's models its schema and table."""
    dbt(folder, "--warn-error", "parse", *words, **variables)
    nodes = json.loads((folder / "target/manifest.json").read_text())["nodes"]
    return {
        node["name"]: (node["schema"], node["alias"])
        for key, node in nodes.items()
        if key.startswith("model.uplift.")
    }


def test_a_host_parses_without_warnings_and_developers_get_their_own_schemas(repository, tmp_path):
    write_host(tmp_path, local(repository))

    def schemas(**variables):
        found = places(tmp_path, "--vars", "uplift_study: autumn", **variables)
        assert all(name == table for name, (_, table) in found.items())
        return {schema for schema, _ in found.values()}

    assert schemas() == {"main_uplift_autumn", "main_uplift_autumn__work"}
    (tmp_path / "macros").mkdir()
    (tmp_path / "macros/schema.sql").write_text(BY_DEVELOPER)
    assert schemas(DEVELOPER="bob") == {"bob_uplift_autumn", "bob_uplift_autumn__work"}


def test_a_host_keeps_every_row_in_its_schema_and_may_leave_dates_unquoted(repository, tmp_path):
    before, after = datetime.date(2024, 3, 1), datetime.date(2024, 4, 1)
    models = {"host": {"+materialized": "view"}, "uplift": {"+schema": "restricted"}}
    treatment = {"column": "wave", "control": before, "shares": {before: 0.4, after: 0.6}}
    write_host(tmp_path, local(repository), models, treatment=treatment)
    (tmp_path / "models/campaign.sql").write_text(
        f"select *, if(arm = 'control', '{before}', '{after}') as wave"
        f" from '{tmp_path}/campaign.parquet'"
    )
    (tmp_path / "macros").mkdir()
    (tmp_path / "macros/schema.sql").write_text(BY_DEVELOPER)
    dbt(tmp_path, "--warn-error", "run", "--vars", "uplift_study: spring", DEVELOPER="ann")
    file = tmp_path / "host.duckdb"
    outside = "select table_name from information_schema.tables where table_schema != 'restricted'"
    assert sorted(rows(file, outside)) == [("campaign",), ("customers_now",)]
    assert rows(file, "select arm, n_treated from restricted.uplift__naive__spring") == [
        ("2024-04-01", (plain_table(1000).arm == "treated").sum())
    ]
    assert rows(file, "select count(*) from restricted.uplift__scored__spring") == [(50,)]


@pytest.mark.parametrize("kind", ["view", "ephemeral"])
def test_a_materialization_for_all_projects_is_refused_with_its_remedy(repository, tmp_path, kind):
    write_host(tmp_path, local(repository), {"+materialized": kind})
    printed = dbt(tmp_path, "build", "--vars", "uplift_study: spring", code=1)
    assert f"sets '+materialized: {kind}'" in printed and "beneath 'host:'" in printed
    built = rows(tmp_path / "host.duckdb", "select table_name from information_schema.tables")
    assert ("stg_uplift__study",) not in built
    assert (("campaign",) in built) == (kind != "ephemeral")


@pytest.mark.parametrize(
    "setting",
    [{"where": "kind != '{{ env_var(\"KIND\") }}'"}, {"source": {"ref": "{{ var('model') }}"}}],
)
def test_jinja_in_a_hosts_study_is_refused_and_stops_no_other_model(repository, tmp_path, setting):
    write_host(tmp_path, local(repository), **setting)
    printed = dbt(tmp_path, "run", "--vars", "uplift_study: spring", code=1, KIND="a")
    assert f"The study's '{next(iter(setting))}' holds {{{{" in printed
    assert rows(tmp_path / "host.duckdb", "select count(*) from campaign") == [(1000,)]


def test_a_study_may_read_another_packages_model(repository, tmp_path):
    write_host(tmp_path, local(repository), source={"ref": "shop.orders"})
    shop = tmp_path / "dbt_packages/shop"
    (shop / "models").mkdir(parents=True)
    (shop / "dbt_project.yml").write_text("name: shop")
    (shop / "models/orders.sql").write_text("select 1 as id")
    selection = ["--select", "+stg_uplift__request", "--vars", "uplift_study: spring"]
    assert "shop.orders" in dbt(tmp_path, "--warn-error", "ls", *selection).split()


def test_a_host_installs_the_package_from_git(repository, tmp_path):
    write_host(
        tmp_path, {"git": repository.as_uri(), "subdirectory": "dbt_project", "revision": "main"}
    )
    dbt(tmp_path, "build", "--vars", "uplift_study: spring", "--select", "+uplift__naive")
    assert rows(
        tmp_path / "host.duckdb", "select count(*) from main_uplift_spring.uplift__naive"
    ) == [(1,)]


def test_the_wheel_works_outside_the_checkout(repository, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "-w", tmp_path, f"git+{repository.as_uri()}"], check=True
    )
    site = tmp_path / "site"
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True
    )
    plain_table(150).replace("treated", "メール").to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "study.yml").write_text(json.dumps(study("data.csv", "arm", "control", ["y"])))
    env = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    where = subprocess.check_output(
        [sys.executable, "-c", "from upliftdb.engines.dbt_runner import *; print(PROJECT)"],
        env=env,
        text=True,
    )
    assert Path(where.strip()) == site / "upliftdb/dbt_project"
    # The terminal cannot show the arm's name.
    done = uplift("run", "study.yml", cwd=tmp_path, env=env | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and (tmp_path / "build/test/report.html").exists(), done.stderr

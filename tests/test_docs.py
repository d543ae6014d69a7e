"""What the docs show must work."""

import re
import runpy
import shlex

import duckdb
import pandas as pd
import pytest
import yaml

from studies import ROOT, plain_table
from upliftdb import cli
from upliftdb.study.file import parse_study, read_study

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language, *pages):
    text = "\n".join(page.read_text() for page in pages or PAGES)
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def test_the_quickstart_from_a_csv_to_a_report_and_a_send_list(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs/quickstart.md"
    table = plain_table(1500)[["unit_id", "arm", "a", "kind", "y"]]
    table.columns = blocks("csv", page)[0].split()[0].split(",")
    table.to_csv("campaign.csv", index=False)
    table.drop(columns=["offer", "purchased"]).to_csv("next_week.csv", index=False)
    init, run, score = (shlex.split(block.split(">")[0])[1:] for block in blocks("sh", page))

    assert cli.main(init) == 0
    draft, edited = yaml.safe_load(capsys.readouterr().out), blocks("yaml", page)[0]
    for key in ("unit_id", "treatment", "outcomes", "features"):
        assert draft[key] == yaml.safe_load(edited)[key]
    (tmp_path / "study.yml").write_text(edited)
    assert cli.main(run) == cli.main(score) == 0
    assert (tmp_path / "build/campaign/report.html").exists()
    assert pd.read_csv("send.csv").expected_cost.sum() == 200
    exec(blocks("python", page)[0])
    assert len(duckdb.sql(blocks("sql", ROOT / "docs/bi.md")[0]).fetchall()) == 1


def test_the_learners_example_runs(capsys):
    exec(blocks("python", ROOT / "docs/migrating.md")[0])
    assert [float(word) for word in capsys.readouterr().out.split()] == pytest.approx(
        [0.03] * 2, abs=0.04
    )


def test_every_study_shown_is_valid():
    shown = [yaml.safe_load(block) for block in blocks("yaml")]
    studies = [settings for settings in shown if "outcomes" in settings]
    studies += [
        {"name": "x"} | s["vars"]["uplift"]["studies"]["spring"] for s in shown if "vars" in s
    ]
    assert len([parse_study(settings, ROOT) for settings in studies]) >= 4
    assert len([read_study(file) for file in ROOT.glob("examples/**/*.yml")]) >= 4


def test_every_command_and_link_shown_exists():
    lines = [line.split("#")[0] for block in blocks("sh") for line in block.splitlines()]
    for line in (line for line in lines if line.startswith("uplift ")):
        cli.commands._parser().parse_args(shlex.split(re.split(" > | -- ", line)[0])[1:])
    makefile = (ROOT / "Makefile").read_text()
    for page in PAGES:
        for target in re.findall(r"(?:^|`)make ([a-z-]+)", page.read_text(), re.M):
            assert f"\n{target}:" in makefile, (page.name, target)
        for link in re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)


def test_the_tables_page_is_current():
    generated = runpy.run_path(ROOT / "docs/generate_tables.py")["page"]()
    assert (ROOT / "docs/tables.md").read_text() == generated, "Run make docs."

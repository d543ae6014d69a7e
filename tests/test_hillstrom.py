import functools
import http.server
import socket
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import stats
from sklift.models import TwoModels

from benchmarks import replay
from studies import ROOT
from upliftdb.study.file import read_settings

EXAMPLE = ROOT / "examples/hillstrom"


def test_both_emails_on_three_outcomes(hillstrom, data):
    naive = hillstrom.table("naive").set_index(["arm", "outcome"])
    assert naive.uplift["Mens E-Mail"].round(6).tolist() == [0.076590, 0.006805, 0.769827]
    assert round(naive.uplift["Womens E-Mail", "visit"], 6) == 0.045233
    spend = pd.read_csv(data / "hillstrom.csv").groupby("segment").spend
    welch = stats.ttest_ind(
        spend.get_group("Womens E-Mail"), spend.get_group("No E-Mail"), equal_var=False
    )
    row = naive.loc["Womens E-Mail", "spend"]
    assert [row.ci_lower, row.ci_upper, row.p_value] == pytest.approx(
        [*welch.confidence_interval(), welch.pvalue], rel=1e-5
    )


def test_the_steps_are_stratified_and_only_the_champion_scores_the_first(hillstrom):
    units = hillstrom.table("units")
    sizes = pd.crosstab(units.arm, units.split)
    assert (sizes.test == (0.8 * sizes.sum(axis=1)).round()).all()
    scores = hillstrom.query(
        "select learner, split, count(*) as n from uplift__scores group by all"
    )
    assert scores[scores.split == "train"].learner.tolist() == ["auto"]
    assert scores[scores.split == "test"].n.tolist() == [6 * sizes.test.sum()] * 10


def test_the_womens_email_can_be_targeted_and_nothing_is_flagged(hillstrom):
    verdicts = hillstrom.table("verdict").set_index(["outcome", "arm"]).verdict
    assert verdicts["visit", "Womens E-Mail"] == "targeting_helps"
    importance = hillstrom.table("importance").query(
        "outcome == 'visit' and arm == 'Womens E-Mail'"
    )
    assert importance.feature.iloc[0] in ("womens", "mens")
    assert not hillstrom.table("simpson").is_reversed.any()
    assert set(hillstrom.table("checks").status) == {"pass"}


def test_the_terminal_shows_steps_and_a_summary(hillstrom):
    printed = (hillstrom.folder / "terminal.txt").read_text()
    assert printed.split("Publishing\n\n")[1].startswith("Did it work? Yes.")
    for part in ("[1/5]", "21,307", "Give Mens E-Mail to everyone", "report.html"):
        assert part in printed


def test_the_published_walkthrough(data, tmp_path):
    marked = tmp_path / "marked.csv"
    subprocess.run(
        [sys.executable, EXAMPLE / "mark_test_rows.py", data / "hillstrom.csv", marked], check=True
    )
    wanted = "+uplift__scores +uplift__score_summary +uplift__learner_agreement +uplift__metrics"
    settings = read_settings(EXAMPLE / "walkthrough.yml") | {"source": marked}
    averages = replay.build(settings, tmp_path / "averages", "+uplift__naive")
    visits = settings | {"outcomes": ["visit"]}
    built = replay.build(visits, tmp_path, f"{wanted} +uplift__balance +uplift__units")

    naive = averages.table("uplift__naive").set_index("outcome").round(6)
    assert naive.loc["visit", ["n_treated", "n_control"]].tolist() == [21307, 21306]
    assert naive.mean_treated.tolist() == [0.182757, 0.012531, 1.422617]
    assert naive.mean_control.tolist() == [0.106167, 0.005726, 0.652789]
    means = (
        built.table("uplift__balance")
        .set_index("feature")[["mean_treated", "mean_control"]]
        .round(2)
    )
    assert means.loc[["recency", "history"]].to_numpy().tolist() == [[5.77, 5.75], [242.84, 240.88]]
    assert built.table("uplift__units").split.value_counts().to_dict() == {
        "train": 29829,
        "test": 12784,
    }
    summary = built.table("uplift__score_summary").query("outcome == 'visit'")
    assert summary[["mean", "sd", "min", "median", "max"]].round(4).to_numpy().tolist() == [
        [0.0772, 0.0516, -0.2713, 0.0719, 0.3891],
        [0.0776, 0.0695, -0.4512, 0.0753, 0.5137],
    ]
    assert round(built.table("uplift__learner_agreement").pearson[0], 4) == 0.5057
    qini = built.table("uplift__metrics").query("outcome == 'visit' and metric == 'qini_sklift'")
    assert qini.value.round(4).tolist() == [-0.0139, -0.0082]

    table = pd.read_csv(marked).query("segment != 'Womens E-Mail'")
    table["tier"] = table.history_segment.str[0].astype(int)
    columns = ["recency", "history", "tier", "mens", "womens", "newbie", "zip_code", "channel"]
    x, train = pd.get_dummies(table[columns], drop_first=True).astype(float), ~table.is_test
    boosting = {"n_estimators": 200, "max_depth": 4, "learning_rate": 0.05, "verbose": -1}
    peer = TwoModels(LGBMClassifier(**boosting), LGBMClassifier(**boosting))
    peer.fit(x[train], table.visit[train], (table.segment[train] == "Mens E-Mail").astype(int))
    ours = built.query(
        "select uplift from uplift__scores where (learner, outcome, split) = ('t', 'visit', 'test') "
        "order by unit_id::int"
    )
    np.testing.assert_allclose(ours.uplift, peer.predict(x[~train]), atol=1e-6)


def fetch(file, address):
    command = [sys.executable, EXAMPLE / "fetch.py", file, address]
    return subprocess.run(command, capture_output=True, text=True, env={"no_proxy": "*"})


def test_the_download_is_checked(data, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=data)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        good = fetch(tmp_path / "good.csv", f"{address}/hillstrom.csv")
        bad = fetch(tmp_path / "bad.csv", f"{address}/whickham.csv")
        server.shutdown()
    assert good.returncode == 0
    assert (tmp_path / "good.csv").read_bytes() == (data / "hillstrom.csv").read_bytes()
    assert bad.returncode == 2 and "checksum" in bad.stderr and not (tmp_path / "bad.csv").exists()


def test_offline_the_download_says_how_to_pass_a_file(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = fetch(tmp_path / "data.csv", f"http://127.0.0.1:{closed.getsockname()[1]}/")
    assert done.returncode == 2 and "make hillstrom DATA=" in done.stderr

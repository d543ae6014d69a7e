import numpy as np
import pandas as pd
import pytest

import upliftdb
from studies import CHURN_ARMS, churn_table, uplift
from upliftdb import StudyError
from upliftdb.study.file import read_settings


def new_rows():
    return churn_table().drop(columns=["施策", "状態", "購入金額", "国", "risk"]).iloc[:, ::-1]


def score(churn, rows, folder, study=None, **options):
    rows.to_csv(folder / "new.csv", index=False)
    study = study or churn.folder / "study.yml"
    return upliftdb.score(study, folder / "new.csv", folder / "scored.csv", churn.folder, **options)


def test_a_new_process_gives_the_same_scores_within_the_budget(churn, tmp_path):
    new, to = tmp_path / "new.parquet", tmp_path / "scored.parquet"
    new_rows().to_parquet(new)
    done = uplift(
        "score",
        churn.folder / "study.yml",
        new,
        "--to",
        to,
        "--out",
        churn.folder,
        "--budget",
        3000,
    )
    assert done.returncode == 0 and "Warning" not in done.stdout, done.stderr
    scored = pd.read_parquet(to).set_index("unit_id")
    here = upliftdb.score(churn.folder / "study.yml", new_rows(), out=churn.folder)
    for name in scored.filter(like="uplift_"):
        np.testing.assert_allclose(scored[name][here.unit_id], here[name], atol=1e-12)
    assert 2000 < scored.send_arm.map(CHURN_ARMS).sum() <= 3000
    assert scored.salt.iloc[0] != churn.table("audience").salt[0]


def test_unseen_levels_and_drift_are_reported(churn, tmp_path):
    rows = new_rows().assign(年齢=lambda table: table["年齢"] + 25)
    rows.loc[:29, "経路"] = "郵便"
    drift = pd.DataFrame(score(churn, rows, tmp_path, salt="May").drift).set_index("feature")
    assert drift.index[drift.has_drifted].tolist() == ["年齢"]
    assert drift.n_unseen["経路"] == drift.n_unseen.sum() == 30
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert len(scored) == scored.uplift.count() == len(rows) and set(scored.salt) == {"May"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="年齢"), "features names the column '年齢'"),
        (lambda rows: rows.assign(年齢="old"), "Row 2: column '年齢' holds 'old'"),
        (lambda rows: rows.assign(顧客ID="same"), "repeated"),
        (lambda rows: rows.drop(columns="世帯"), "whole clusters"),
    ],
)
def test_bad_rows_are_refused(churn, tmp_path, change, message):
    with pytest.raises(StudyError, match=message):
        score(churn, change(new_rows()[:50]), tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["new.csv"]


def test_a_changed_study_and_a_wrong_target_are_refused(churn, tmp_path):
    settings = read_settings(churn.folder / "study.yml")
    with pytest.raises(StudyError, match="no longer matches the stored model: 'features'"):
        score(churn, new_rows()[:50], tmp_path, settings | {"features": ["年齢"]})
    with pytest.raises(StudyError, match="would overwrite"):
        upliftdb.score(settings, tmp_path / "new.csv", tmp_path / "new.csv", churn.folder)
    with pytest.raises(StudyError, match="no model"):
        upliftdb.score(settings, tmp_path / "new.csv", tmp_path / "other.csv", tmp_path)

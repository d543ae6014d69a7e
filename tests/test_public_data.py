import pytest

import upliftdb
from benchmarks import replay
from studies import ROOT, study, uplift

IMPROVED = {"improved": "left(radiologic_6m, 1) in ('5', '6')"}
INFORMATION = ["AGE", "N_OPEN_REV_ACTS", "TOT_HI_CRDT_CRDT_LMT"]
# File, treatment, control, outcome, features, other settings, and the differences by arm.
EXPERIMENTS = [
    (
        "social_pressure.csv.gz",
        "treatment",
        "Control",
        "voted",
        ["sex", "yob", "g2004"],
        {"cluster": "hh_id"},
        [0.0179, 0.0257, 0.0813, 0.0485],
    ),
    (
        "starbucks_train.csv",
        "Promotion",
        False,
        "purchase",
        ["V1", "V2"],
        {"unit_id": "ID"},
        [0.0095],
    ),
    ("information_train.csv", "TREATMENT", 0, "PURCHASE", INFORMATION, {}, [0.0082]),
    ("information_valid.csv", "TREATMENT", 0, "PURCHASE", INFORMATION, {}, [-0.0046]),
    ("thornton.csv", "any", 0, "got", ["age", "distvct"], {"cluster": "villnum"}, [0.4506]),
    (
        "bruhn.csv",
        "treatment",
        0,
        "outcome.test.score",
        ["is.female"],
        {"cluster": "school"},
        [4.33],
    ),
    ("voter_persuasion.csv", "MESSAGE_A", 0, "MOVED_A", ["AGE", "PARTY_D"], {}, [0.058]),
    (
        "adsmart.csv",
        "experiment",
        "control",
        "yes",
        ["hour"],
        {"checks": {"allow": "balance"}},
        [0.012],
    ),
    ("strep_tb.xlsx", "arm", "Control", "improved", ["gender"], {"derive": IMPROVED}, [0.364]),
    ("lalonde_experiment.csv", "treat", 0, "re78", ["age", "education", "re75"], {}, [1794.3424]),
]


def checked(settings, folder):
    built = replay.build(settings, folder, "+uplift__checks +uplift__naive")
    return built, built.table("uplift__checks").query("status == 'fail'")


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment[0])
def test_each_experiment_passes_its_checks_and_gives_its_difference(data, tmp_path, experiment):
    file, column, control, outcome, features, more, differences = experiment
    source = {"path": data / file, "sheet": "A participants" if file.endswith("xlsx") else None}
    built, failed = checked(study(source, column, control, [outcome], features, **more), tmp_path)
    assert failed.message.tolist() == []
    assert built.table("uplift__naive").uplift.round(4).tolist() == differences


def test_lenta_runs_from_its_example(data, tmp_path):
    done = uplift(
        "run", ROOT / "examples/lenta.yml", "--source", data / "lenta_sample.csv", "--out", tmp_path
    )
    assert done.returncode == 0 and "Did it work?" in done.stdout
    assert round(upliftdb.Results(tmp_path).table("naive").uplift[0], 4) == 0.0091


def test_leaking_columns_are_named(data, tmp_path):
    leaks = ["MOVED_AD", "opposite", "MESSAGE_A_REV"]
    settings = study(data / "voter_persuasion.csv", "MESSAGE_A", 0, ["MOVED_A"], ["AGE", *leaks])
    _, failed = checked(settings, tmp_path)
    assert set(failed.query("check_name == 'leakage'").subject) == set(leaks)


def test_an_unbalanced_experiment_is_stopped(data, tmp_path):
    _, failed = checked(
        study(data / "adsmart.csv", "experiment", "control", ["yes"], ["hour"]), tmp_path
    )
    assert "'hour'" in failed.message.item() and "allow: [balance]" in failed.message.item()


def test_a_study_with_no_features_still_gives_averages(cookie_cats):
    assert cookie_cats.table("naive").uplift.round(4).tolist()[:2] == [-0.0059, -0.0082]
    warnings = (
        cookie_cats.table("checks").query("status == 'warn'").groupby("check_name").message.first()
    )
    assert "no features" in warnings["learning"] and "49854" in warnings["dominant_row"]
    assert cookie_cats.table("scores").empty and cookie_cats.table("deciles").empty
    assert cookie_cats.table("policies").query("is_recommended").policy.item() == "treat_none"

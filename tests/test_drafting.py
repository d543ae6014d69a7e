import numpy as np
import pandas as pd
import pytest

from benchmarks import replay
from upliftdb import StudyError, cli
from upliftdb.study.drafting import draft, sample
from upliftdb.study.file import parse_source, parse_study, read_settings

N = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def drafted(tmp_path):
    """The settings drafted from a file, its text or its columns, with the questions as one text."""

    def settings_of(source):
        file = tmp_path / "rows.csv"
        if isinstance(source, str):
            file.write_text(source)
        elif isinstance(source, dict):
            pd.DataFrame(source).to_csv(file, index=False)
        else:
            file = source
        (tmp_path / "draft.yml").write_text(draft(parse_source({"path": file})))
        settings = read_settings(tmp_path / "draft.yml")
        questions = " ".join(settings.pop("questions", []))
        parse_study(settings, tmp_path)
        return settings, questions

    return settings_of


def coin(rng, chance=0.5):
    return 1 * (rng.random(N) < chance)


def campaign(rng, treated=None, **more):
    treated = coin(rng) if treated is None else treated
    arm = np.where(treated, "offer", "control")
    return {"age": rng.integers(18, 80, N), **more, "arm": arm, "purchased": coin(rng, 0.2)}


def test_hillstrom_is_drafted_without_a_question(data, drafted):
    settings, questions = drafted(data / "hillstrom.csv")
    assert settings["treatment"] == {"column": "segment", "control": "No E-Mail"}
    assert settings["outcomes"] == ["visit", "conversion", "spend"]
    assert len(settings["features"]) == 8 and not questions


def test_a_crm_export_runs_unedited_with_blanks_filled_and_churn_lowered(drafted, rng, tmp_path):
    called = coin(rng)
    amount = pd.Series(rng.integers(5, 2000, N)).where(coin(rng, 0.3) == 1)
    export = {
        "Account No": np.arange(N) + 5000,
        "Support Tickets": rng.integers(0, 5, N),
        "Paperless": rng.choice(["Yes", "No", "Unknown"], N),
        "Avg Spend": rng.gamma(2, 20, N),
        "Retention Call": np.where(called, "Yes", "No"),
        "Churned": np.where(coin(rng, 0.2), "Yes", ""),
        "Order Value ($)": amount.map("${:,.2f}".format, na_action="ignore"),
    }
    settings, questions = drafted(export)
    assert settings["unit_id"] == "Account No" and not questions
    assert settings["features"] == ["Support Tickets", "Paperless", "Avg Spend"]
    assert settings["treatment"] == {"column": "Retention Call", "control": "No"}
    assert settings["outcomes"][0] == {"column": "Churned or 0", "goal": "decrease"}
    built = replay.build(settings, tmp_path, "+uplift__checks +uplift__naive")
    assert built.table("uplift__checks").query("status == 'fail'").empty
    filled = pd.DataFrame({"churned": export["Churned"] == "Yes", "amount": amount.fillna(0)})
    differences = filled.groupby(called).mean().diff().iloc[1]
    assert built.table("uplift__naive").uplift.tolist() == pytest.approx(differences.tolist())


def test_a_ramp_up_is_refused_until_its_question_is_deleted(drafted, rng, tmp_path, capsys):
    week = rng.integers(1, 5, N)
    settings, _ = drafted(campaign(rng, coin(rng, np.where(week > 2, 0.5, 0.1)), week=week))
    assert settings["treatment"]["strata"] == ["week"]
    file = tmp_path / "draft.yml"
    assert cli.main(["run", str(file), "--out", str(tmp_path / "out")]) == 2
    message = " ".join(capsys.readouterr().err.split())
    for part in ("'week'", "after treatment", "treatment.strata", "design: observational"):
        assert part in message
    file.write_text("".join(x for x in file.read_text().splitlines(True) if "Why do" not in x))
    assert parse_study(read_settings(file), tmp_path).treatment.strata == ["week"]


def test_a_ramp_up_that_shows_only_in_timestamps_is_asked_about(drafted, rng):
    seconds = rng.integers(0, 60 * 86400, N)
    times = pd.Timestamp("2024-03-01") + pd.to_timedelta(seconds, "s")
    _, questions = drafted(campaign(rng, coin(rng, 0.1 + seconds / 1e7), seen=times))
    assert "beyond chance in 'seen'" in questions


def test_lalonde_keeps_its_confounders_and_asks(data, drafted):
    settings, questions = drafted(data / "lalonde_cps.csv")
    assert settings["design"] == "observational" and settings["outcomes"] == ["re78"]
    assert len(settings["features"]) == 8 and "'re75'" in questions


@pytest.mark.parametrize("name", ["income", "total_spend", "score_after_review"])
def test_what_decided_the_treatment_is_asked_about_whatever_its_name(drafted, rng, name):
    cause = rng.gamma(2, 50, N)
    table = {"coupon": coin(rng, cause / (cause + 100)), name: cause, "bought": coin(rng)}
    assert f"beyond chance in '{name}'" in drafted(table)[1]


def test_what_follows_the_treatment_or_the_outcome_is_no_feature(drafted, rng):
    table = campaign(rng, clicks=rng.poisson(2, N), x_preperiod=rng.normal(size=N))
    treated = table["arm"] == "offer"
    later = {"opened": treated * coin(rng), "cost": treated * 0.5}
    settings, questions = drafted(
        table | later | {"sku": table["purchased"] * rng.integers(1, 9, N)}
    )
    assert settings["features"] == ["age", "x_preperiod"] and not questions


def test_an_outcome_that_no_name_reveals_is_asked_about(drafted, rng):
    table = {"treat": coin(rng), "x": rng.normal(size=N), "x_preperiod": rng.normal(size=N)}
    settings, questions = drafted(table)
    assert settings["outcomes"] == ["x"] and "aim to change" in questions


@pytest.mark.parametrize(
    ("name", "labels", "control", "is_asked"),
    [
        ("variant", ["B", "A"], "A", False),
        ("group", ["T", "T", "C"], "C", False),
        ("is_holdout", [0, 1], "1", False),
        ("test group", ["ad", "psa"], "psa", False),
        ("treatment", [1, 2], "1", True),
        ("variant", ["red", "blue"], "blue", True),
        ("coupon", ["SAVE10", "SAVE20", ""], "none", True),
        ("smoker", ["Yes", "No"], "No", True),
    ],
)
def test_the_control_is_asked_about_unless_custom_settles_it(
    drafted, rng, name, labels, control, is_asked
):
    others = {"age_group": rng.integers(0, 2, N) + 3, "converted": coin(rng)}
    settings, questions = drafted({name: rng.choice(labels, N)} | others)
    assert settings["treatment"]["control"] == control and bool(questions) == is_asked


def test_two_columns_that_may_be_the_treatment_are_asked_about(drafted, rng):
    _, questions = drafted({"email": coin(rng), "coupon": coin(rng), "converted": coin(rng)})
    assert "who was treated: 'email', 'coupon'" in questions


@pytest.mark.parametrize(
    ("labels", "meaning", "is_asked"),
    [
        (["Active", "Churned"], {"positive": "Churned", "goal": "decrease"}, False),
        (["Not converted", "Converted"], {"positive": "Converted"}, False),
        (["Won", "Lost", "Open"], {"positive": "Won"}, True),
    ],
)
def test_a_text_outcome_gets_the_value_that_counts(drafted, rng, labels, meaning, is_asked):
    settings, questions = drafted({"treated": coin(rng), "status": rng.choice(labels, N)})
    assert settings["outcomes"] == [{"column": "status"} | meaning] and bool(questions) == is_asked


def test_an_amount_with_both_blanks_and_zeros_is_asked_about(drafted, rng):
    _, questions = drafted(
        {"treated": coin(rng), "revenue": rng.choice(["", "", "0", "25", "9"], N)}
    )
    assert "blank in 'revenue'" in questions


def test_a_repeated_customer_is_the_cluster(drafted, rng):
    settings, questions = drafted(
        campaign(rng, customerID=np.arange(N) // 4, wave=np.arange(N) % 4)
    )
    assert settings["cluster"] == "customerID" and settings["unit_id"] == ["customerID", "wave"]
    assert not questions


@pytest.mark.parametrize(("name", "is_asked"), [("school", False), ("kebele", True)])
def test_a_group_that_was_assigned_whole_is_the_cluster(drafted, rng, name, is_asked):
    group = rng.integers(0, 40, N)
    table = campaign(rng, coin(rng)[group], **{name: group}, rainfall=rng.normal(size=40)[group])
    settings, questions = drafted(table)
    assert settings["cluster"] == name and bool(questions) == is_asked


@pytest.mark.parametrize(("name", "is_asked"), [("sample_weight", False), ("weight", True)])
def test_the_weights_of_a_down_sampled_extract_are_found(drafted, rng, name, is_asked):
    table = campaign(rng)
    settings, questions = drafted(table | {name: np.where(table["purchased"], 1, 10)})
    assert settings["weight"] == name and bool(questions) == is_asked


def test_a_sampling_rate_becomes_a_weight(drafted, rng):
    table = campaign(rng)
    settings, _ = drafted(table | {"sampling_rate": np.where(table["purchased"], 1, 0.1)})
    assert settings["derive"][settings["weight"]] == '1 / "sampling_rate"'


def test_decisions_do_not_rest_on_unsubscribes_beside_revenue(drafted, rng):
    table = campaign(rng) | {"unsubscribed": coin(rng, 0.02)}
    del table["purchased"]
    settings, _ = drafted(table | {"revenue": rng.lognormal(3, 1, N).round(2)})
    assert settings["outcomes"] == ["revenue", {"column": "unsubscribed", "goal": "decrease"}]


def test_a_sent_list_with_its_outcomes_is_drafted_with_its_probabilities(drafted, rng):
    is_chosen = coin(rng, 0.6) == 1
    is_sent = is_chosen & (coin(rng, 0.9) == 1)
    sent = {
        "unit_id": np.arange(N),
        "best_arm": np.where(is_chosen, "coupon", "control"),
        "send_arm": np.where(is_sent, "coupon", "control"),
        "assignment_probability": np.select([is_sent, is_chosen], [0.9, 0.1], 1),
        "expected_profit": is_chosen * rng.random(N),
        "lapsed": is_chosen,
        "bought": coin(rng),
    }
    settings, questions = drafted(sent)
    assert list(settings["treatment"].values()) == ["send_arm", "control", "assignment_probability"]
    assert settings["outcomes"] == ["bought"] and settings["features"] == ["lapsed"]
    assert not questions


@pytest.mark.parametrize("rows", ["1,0,3.5\n2,1,0\n", "u1,control,NA,1\nu2,mail,4,0\n"])
def test_a_first_row_of_data_is_not_taken_for_a_header(drafted, rows):
    with pytest.raises(StudyError, match="no header"):
        drafted(rows * 20)


@pytest.mark.parametrize(
    "text",
    [
        "Export\n\ngroup;spend;size\n" + "mail;1,5;2,5\nnone;0,5;3,5\n" * 9,
        ",group,2023,spend\n" + "a,mail,high,1\nb,none,low,2\n" * 9,
    ],
)
def test_the_header_is_found_under_a_title_and_above_wordier_rows(drafted, text):
    assert drafted(text)[0]["treatment"]["column"] == "group"


def test_a_label_cannot_write_a_setting(drafted, rng):
    labels = ["control", "mail\nwhere: false\u2028seed: 1"]
    settings, _ = drafted({"arm": rng.choice(labels, 200), "y": rng.integers(0, 2, 200)})
    assert not {"where", "seed"} & set(settings)


def test_a_large_file_sorted_by_arm_is_read_to_its_end(drafted, rng, tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "_CELLS_READ", 1000)
    monkeypatch.setattr(sample, "_ROWS_KEPT", 500)
    table = pd.DataFrame(campaign(rng)).sort_values("arm")
    table.to_parquet(tmp_path / "rows.parquet", row_group_size=400)
    settings, questions = drafted(tmp_path / "rows.parquet")
    assert settings["treatment"] == {"column": "arm", "control": "control"} and not questions


def test_a_wide_file_keeps_to_the_limits_of_a_run(drafted, rng):
    names = [f"x{i}" for i in range(2010)] + [f"sales_{i}" for i in range(55)]
    table = dict(zip(names, rng.integers(0, 9, (len(names), 60)), strict=True))
    settings, _ = drafted(table | {"treated": np.arange(60) % 2})
    assert (len(settings["features"]), len(settings["outcomes"])) == (2000, 50)
    with pytest.raises(StudyError, match="20,001 columns"):
        drafted(",".join(f"x{i}" for i in range(20_001)) + "\n")

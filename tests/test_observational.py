import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import upliftdb
from benchmarks import replay
from studies import lalonde, study
from upliftdb.simulate import simulate

EFFECTS = "+uplift__effects"


def observational(folder, select, *arguments, **more):
    settings = study(*arguments, design="observational", learners=["t"], **more)
    return replay.build(settings, folder, select)


def by_method(effects):
    return effects.set_index(["method", "estimand"]).sort_index()


def test_the_simpson_fixture(tmp_path):
    groups = [("woman", 0, 1, 20), ("woman", 1, 3, 40), ("man", 0, 12, 40), ("man", 1, 8, 20)]
    rows = [
        (sex, drug, int(at < attacks)) for sex, drug, attacks, size in groups for at in range(size)
    ]
    table = pd.DataFrame(rows, columns=["sex", "drug", "attack"])
    results = upliftdb.run(
        study(table, "drug", 0, ["attack"], ["sex"], design="observational"), tmp_path
    )
    effects = by_method(results.table("effects")).estimate
    for method in ("stratified", "regression", "ipw", "aipw"):
        assert effects[method].to_dict() == pytest.approx(
            {"ate": 0.0625, "att": 0.05, "atc": 0.075}, abs=1e-7
        )
    bias = results.table("bias").iloc[0]
    assert [bias.naive, bias.selection_bias, bias.heterogeneity_bias] == pytest.approx(
        [-1 / 30, -1 / 12, -0.0125]
    )
    simpson = results.table("simpson").iloc[0]
    assert (
        simpson.is_reversed and not simpson.is_flagged and simpson.adjusted == pytest.approx(0.0625)
    )
    assert (
        "under 200 training rows"
        in results.table("checks").set_index("check_name").message["learning"]
    )
    ratio = 1 + 0.0625 / by_method(results.table("effects")).mean_untreated["aipw", "ate"]
    assert results.table("sensitivity").e_value[0] == pytest.approx(
        ratio + np.sqrt(ratio * (ratio - 1))
    )


@pytest.mark.parametrize(
    ("file", "column", "control", "outcome", "feature", "crude"),
    [
        ("whickham.csv", "smoker", "No", {"column": "outcome", "positive": "Dead"}, "age", -0.0754),
        ("ucb_admissions.csv", "applicant.gender", "male", "admit", "dept", -0.1416),
    ],
)
def test_real_reversals_are_flagged(data, tmp_path, file, column, control, outcome, feature, crude):
    built = observational(
        tmp_path, "+uplift__simpson", data / file, column, control, [outcome], [feature]
    )
    row = built.table("uplift__simpson").iloc[0]
    assert row.is_flagged and round(row.crude, 4) == crude and row.adjusted > 0


def test_matchits_balance_table_and_pairs(data, tmp_path):
    features = ["age", "educ", "race", "married", "nodegree", "re74", "re75"]
    file, select = data / "lalonde_matchit.csv", f"{EFFECTS} +uplift__balance +uplift__matches"
    built = observational(
        tmp_path,
        select,
        file,
        "treat",
        0,
        ["re78"],
        features,
        unit_id="id",
        matching={"caliper": None},
    )
    balance = built.table("uplift__balance")
    raw = balance[balance["sample"] == "raw"]
    raw = raw.set_index(raw.level.fillna(raw.feature)).round(4)
    assert raw.smd[["age", "educ", "black", "married", "re74"]].tolist() == [
        -0.3094,
        0.0550,
        1.7615,
        -0.8263,
        -0.7211,
    ]
    assert raw.variance_ratio["age"] == 0.44
    worst = balance.assign(size=balance.smd.abs()).groupby("sample")["size"].max()
    assert worst["weighted"] < 0.15 < worst["matched"] < worst["raw"]
    matches = built.table("uplift__matches")
    assert matches.treated_id.nunique() == matches.control_id.nunique() == len(matches) == 185
    assert by_method(built.table("uplift__effects")).estimate["matching", "att"] == pytest.approx(
        894, abs=30
    )


def test_nhefs_weighting_and_regression(data, tmp_path):
    levels, numbers = (
        ["sex", "race", "education", "exercise", "active"],
        ["age", "smokeintensity", "smokeyrs", "wt71"],
    )
    squares = {f"{name}_squared": f"{name} * {name}" for name in numbers}
    features = [*levels, *numbers, *squares]
    built = observational(
        tmp_path,
        EFFECTS,
        data / "nhefs.csv",
        "qsmk",
        0,
        ["wt82_71"],
        features,
        categorical=levels,
        derive=squares,
    )
    effects = by_method(built.table("uplift__effects"))
    assert round(effects.estimate["naive", "ate"], 4) == 2.5406
    assert round(effects.estimate["ipw", "ate"], 4) == 3.4405
    assert effects.se["ipw", "ate"] == pytest.approx(0.525, abs=0.002)

    table = pd.read_csv(data / "nhefs.csv").dropna(subset="wt82_71")
    x = pd.get_dummies(table[levels].astype(str), drop_first=True).join(
        [table[numbers], (table[numbers] ** 2).add_suffix("2")]
    )
    x = sm.add_constant(x.astype(float))
    untreated = sm.OLS(table.wt82_71[table.qsmk == 0], x[table.qsmk == 0]).fit().predict(x)
    assert effects.estimate["regression", "att"] == pytest.approx(
        (table.wt82_71 - untreated)[table.qsmk == 1].mean()
    )
    headline = effects.estimate["aipw"]
    assert headline["ate"] == pytest.approx(
        np.average(headline[["atc", "att"]], weights=np.bincount(table.qsmk)), rel=0.02
    )


def test_cps_recovers_the_experiment_and_withholds_what_it_cannot_know(cps):
    headlines = cps.table("effects").query("is_headline").set_index("estimand")
    assert cps.table("naive").uplift[0] == pytest.approx(-8497.52, abs=0.01)
    assert headlines.estimate["att"] == pytest.approx(1794, abs=671)
    assert (
        headlines.estimate[["ate", "atc"]].isna().all()
        and "counterparts" in headlines.reason["ate"]
    )
    assert cps.table("verdict").verdict[0] == "no_evidence"
    assert set(cps.table("audience").best_arm) == {"0"}
    assert cps.table("overlap")[["n_treated", "n_control"]].sum().tolist() == [185, 15992]


def test_psid_covers_the_experiment_and_reports_poor_overlap(data, tmp_path):
    built = replay.build(
        lalonde(data / "lalonde_psid.csv") | {"learners": ["t"]}, tmp_path, EFFECTS
    )
    att = by_method(built.table("uplift__effects")).loc["aipw", "att"]
    assert att.ci_lower < 1794 < att.ci_upper
    assert set(built.table("uplift__checks").query("check_name == 'overlap'").status) == {"warn"}


def test_confounded_deciles_and_segments_show_the_true_effect_and_no_overlap_stops(tmp_path):
    table = simulate("nie_wager_c", 12_000, 1).drop(columns=[f"x{i}" for i in range(4, 12)])
    settings = replay.settings_for(table, design="observational", learners=["r"])
    built = replay.build(
        settings, tmp_path, f"{EFFECTS} +uplift__verdict +uplift__segments +uplift__deciles"
    )
    assert built.table("uplift__naive").uplift[0] < 0
    assert built.table("uplift__effects").query("is_headline").estimate.tolist() == pytest.approx(
        [1] * 3, abs=0.1
    )
    assert built.table("uplift__deciles").actual_uplift.mean() == pytest.approx(1, abs=0.3)
    assert built.table("uplift__curves").uplift.iloc[-1] == pytest.approx(1, abs=0.15)
    assert set(built.table("uplift__segments").direction) == {"positive"}
    assert built.table("uplift__verdict").verdict[0] == "no_evidence"

    built.put_source(table.assign(arm=np.where(table.x0 + table.x1 > 0, "treated", "control")))
    assert built.table("uplift__checks").query("status == 'fail'").check_name.tolist() == [
        "overlap"
    ]

import numpy as np
import pytest

from benchmarks import replay
from studies import plain_table


def findings(built, table, status):
    built.put_source(table)
    found = built.table("uplift__checks")
    return found[found.status == status].groupby("check_name").message.first().to_dict()


@pytest.mark.parametrize(
    ("change", "check", "words"),
    [
        (
            lambda t: t.assign(unit_id=t.unit_id % 1990),
            "unique_ids",
            "list both columns in unit_id and set cluster",
        ),
        (
            lambda t: t.assign(arm=t.arm.mask(t.unit_id == 7, "Total")),
            "arms",
            "'Total', first seen in row 8",
        ),
        (
            lambda t: t.assign(arm=t.arm.replace("control", "holdout")),
            "arms",
            "It holds 'holdout', 'treated'",
        ),
        (lambda t: t.assign(arm="control"), "arms", "0 arms besides the control"),
        (
            lambda t: t.assign(arm=t.arm.mask(t.arm == "treated", (t.unit_id % 40).astype(str))),
            "arms",
            "the limit is 30",
        ),
        (lambda t: t.assign(y=t.y.mask(t.arm == "control")), "arms", "0 usable rows"),
        (lambda t: t.assign(b=t.b + 0.4 * (t.arm == "treated")), "balance", "Feature 'b' differs"),
        (lambda t: t.assign(b=30 * t.y), "leakage", "'b' gives away the outcome 'y'"),
        (
            lambda t: t.assign(kind=np.where(t.arm == "treated", "a", "b")),
            "leakage",
            "'kind' gives away the treatment",
        ),
    ],
)
def test_a_broken_study_is_stopped_with_the_fix(plain, change, check, words):
    failed = findings(plain, change(plain_table()), "fail")
    assert list(failed) == [check] and words in failed[check]


def test_doubts_are_warnings(plain):
    table = plain_table().assign(b=1.0)
    table.loc[3, "y"] = 500
    assert list(findings(plain, table, "warn")) == ["constant_feature", "dominant_row"]
    table = plain_table().assign(y=lambda t: t.y.mask((t.arm == "treated") & (t.unit_id % 10 == 0)))
    assert list(findings(plain, table, "warn")) == ["missing_outcome"]


def test_clusters_explain_an_imbalance_that_rows_alone_would_not(plain):
    rng = np.random.default_rng(0)
    school = np.arange(2000) // 50
    table = plain_table().assign(
        arm=np.where(school % 2, "treated", "control"),
        b=rng.normal(size=40)[school] + 0.4 * (school % 2),
    )
    assert "balance" in findings(plain, table, "fail")
    assert findings(plain, table.assign(cluster=school.astype(str)), "fail") == {}


def test_planned_shares_and_logged_probabilities(tmp_path):
    def logged(table, p):
        return table.assign(p=np.where(table.arm == "treated", p, 1 - p), stands_for=1.0)

    table = logged(plain_table(), 0.6)
    treatment = {
        "column": "arm",
        "control": "control",
        "shares": {"control": 0.4, "treated": 0.6},
        "assignment_probability": "p",
    }
    settings = replay.settings_for(
        table, treatment=treatment, features=["a", "b"], learners=["t"], weight="stands_for"
    )
    built = replay.build(settings, tmp_path, "+uplift__effects +uplift__curves")
    assert findings(built, table, "fail") == {}
    assert set(findings(built, logged(plain_table(treated=0.55), 0.55), "fail")) == {"sample_ratio"}
    assert set(findings(built, logged(table, 0.9), "fail")) == {"probabilities"}
    thinned = table[(table.arm == "treated") | (table.unit_id % 4 == 0)]
    assert "sample_ratio" in findings(built, thinned, "fail")
    weights = np.where(thinned.arm == "treated", 1.0, 4.0)
    assert findings(built, thinned.assign(stands_for=weights), "fail") == {}
    assert "Row 1 has an impossible" in findings(built, table.assign(p=0.0), "fail")["propensity"]

    # Those with a high b were treated more often, and do better anyway.
    p = np.where(table.b > 0, 0.9, 0.3)
    is_treated = np.random.default_rng(1).random(len(p)) < p
    uneven = logged(
        table.assign(
            arm=np.where(is_treated, "treated", "control"),
            y=table.a + 3 * (table.b > 0) + is_treated,
        ),
        p,
    )
    assert findings(built, uneven, "fail") == {}
    assert built.table("uplift__naive").uplift[0] > 2.5
    assert built.table("uplift__effects").query("is_headline").estimate.tolist() == pytest.approx(
        [1] * 3, abs=0.1
    )
    assert built.table("uplift__curves").uplift.iloc[-1] == pytest.approx(1, abs=0.15)


def test_controls_without_an_event_do_not_prove_an_effect(plain):
    table = plain_table(5100).assign(arm=["control"] * 100 + ["treated"] * 5000)
    table["y"] = 1.0 * ((table.unit_id >= 100) & (table.unit_id % 50 == 0))
    assert {"rare_outcome", "learning"} <= set(findings(plain, table, "warn"))
    headline = plain.table("uplift__effects").query("is_headline").iloc[0]
    assert headline.ci_lower < 0 < headline.ci_upper
    assert set(plain.table("uplift__segments").direction) == {"unclear"}
    audience = plain.table("uplift__audience")
    assert audience.uplift.nunique() == 1 and audience.quadrant.isna().all()


def test_a_level_that_a_small_control_lacks_by_chance_is_no_imbalance(plain):
    table = plain_table(10_000).assign(arm=["control"] * 500 + ["treated"] * 9500)
    is_rare = (table.unit_id < 2) | ((table.unit_id >= 500) & (table.unit_id % 50 == 0))
    assert findings(plain, table.assign(kind=table.kind.mask(is_rare, "e")), "fail") == {}


def test_an_outcome_that_is_mostly_blank_is_flagged(plain):
    table = plain_table().assign(y=lambda t: t.b.where(t.unit_id % 4 == 0) + t.a)
    assert "If missing means none" in findings(plain, table, "warn")["missing_outcome"]


def test_an_amount_that_is_blank_for_non_buyers_stops_with_the_fix(plain):
    table = plain_table().assign(y=lambda t: (10 + t.b).where(t.y == 1))
    assert """'coalesce("y", 0)'""" in findings(plain, table, "fail")["blank_outcome"]

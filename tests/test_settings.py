"""One study with `sample_rows`, a composite `unit_id`, a column of values and a small forest."""

import numpy as np
import pytest

from benchmarks import replay
from studies import plain_table, study
from upliftdb.learners.serialisation import from_json

ROWS, SAMPLE_ROWS, COST = 6000, 2000, 1.5


def campaign():
    """Each customer is in three waves, so neither column is an id alone."""
    table = plain_table(ROWS)
    return table.drop(columns=["unit_id", "cluster"]).assign(
        customer=[f"c{number // 3}" for number in range(ROWS)],
        wave=np.arange(ROWS) % 3,
        margin=np.where(table.b > 0, 40.0, 2.0),
    )


def by_id():
    table = campaign()
    return table.set_index(table.customer + "|" + table.wave.astype(str))


@pytest.fixture(scope="module")
def built(once):
    settings = study(
        campaign(),
        "arm",
        "control",
        ["y"],
        ["a", "b"],
        unit_id=["customer", "wave"],
        sample_rows=SAMPLE_ROWS,
        economics={"value": "margin", "contact_cost": COST},
        learners=["forest"],
        forest={"n_estimators": 12, "max_depth": 2, "min_samples_leaf": 20},
    )
    return replay.Replay(once("settings", lambda folder: replay.build(settings, folder)))


def test_a_composite_id_joins_its_parts_and_keeps_each_row_its_own(built):
    units, source = built.table("uplift__units").set_index("unit_id"), by_id()
    assert sorted(units.index) == sorted(source.index)
    assert units.a.to_dict() == source.a.to_dict()


def test_sample_rows_limits_the_fit_but_every_row_is_scored_and_counted(built):
    sample, source = built.table("int_uplift__sample"), campaign()
    # Each row is drawn on its own, so the count has a standard deviation of 37.
    assert len(sample) == pytest.approx(SAMPLE_ROWS, abs=120)
    assert (sample.given_arm > 0).mean() == pytest.approx(0.6, abs=0.04)
    scores = built.table("uplift__scores")
    assert scores.uplift.notna().sum() == scores.unit_id.nunique() == ROWS
    naive, means = built.table("uplift__naive").iloc[0], source.groupby("arm").y.mean()
    assert naive.n_treated + naive.n_control == ROWS
    assert naive.uplift == pytest.approx(means["treated"] - means["control"], abs=1e-12)


def test_a_column_of_values_prices_each_unit(built):
    audience = built.table("uplift__audience").set_index("unit_id")
    gain = by_id().margin[audience.index] * audience.uplift - COST
    is_chosen = audience.best_arm == "treated"
    assert 0 < is_chosen.sum() < ROWS
    assert list(is_chosen) == list(gain > 0)
    assert list(audience.expected_profit) == pytest.approx(list(gain.clip(lower=0)), abs=1e-5)


def test_a_column_of_values_weighs_the_measured_profit(built):
    measured = built.table("int_uplift__dr_scores").set_index("unit_id").dr_score
    blanket = built.table("uplift__policies").set_index("policy").loc["all:treated"]
    source = by_id()
    assert blanket.profit_all_rows == pytest.approx((source.margin * measured - COST).sum())
    truth = (source.margin * 0.3 * (source.a > 0) - COST).sum()
    assert blanket.all_rows_ci_lower < truth < blanket.all_rows_ci_upper


def test_the_forest_has_the_size_that_the_study_asks_for(built):
    content = built.query("from int_uplift__fitted where part = 'champions'").content.item()
    nodes = np.diff(from_json(content).models[0].forest.forest.starts)
    # Two levels of splits make at most 1 + 2 + 4 nodes.
    assert len(nodes) == 12 and nodes.max() == 7
    scores = built.table("uplift__scores").set_index("unit_id").uplift
    by_sign = scores.groupby(by_id().a > 0).mean()
    assert by_sign[True] - by_sign[False] == pytest.approx(0.3, abs=0.12)

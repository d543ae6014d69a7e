"""From three raw files to weekly lists, a watched model, and pooled rounds."""

import numpy as np
import pandas as pd
import pytest
import yaml

import upliftdb
from benchmarks import replay
from upliftdb import cli

DAY, N = pd.Timedelta(days=1), 5000


def orders_after(rng, ids, day, chance):
    buyers = ids[rng.random(len(ids)) < chance]
    at = pd.Timestamp(day) + rng.uniform(0.5, 13, len(buyers)) * DAY
    return pd.DataFrame(
        {
            "customer_id": buyers,
            "ordered_at": at,
            "amount": rng.uniform(20, 40, len(buyers)).round(2),
        }
    )


def test_three_raw_files_to_a_list_and_a_model_that_is_watched(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng, ids = np.random.default_rng(0), np.char.add("C", np.arange(N).astype(str))
    is_app, is_treated = rng.random((2, N)) < 0.5
    customers = pd.DataFrame(
        {
            "customer_id": ids,
            "email": np.char.add(ids, "@example.com"),
            "channel": np.where(is_app, "app", "web"),
            "recency": 1 + rng.random(N),
        }
    )
    customers.to_csv("customers.csv", index=False)
    pd.DataFrame(
        {
            "customer_id": ids,
            "group": np.where(is_treated, "coupon", "control"),
            "sent_at": "2024-03-01 09:00",
        }
    ).to_csv("campaign.csv", index=False)
    orders = [
        orders_after(rng, ids, day, 0.25)
        for day in pd.date_range(end="2024-03-16", periods=12, freq="15D").delete(-2)
    ]
    orders.append(orders_after(rng, ids, "2024-03-01", 0.1 + 0.4 * is_treated * is_app))

    def save_orders():
        pd.concat(orders).reset_index(drop=True).rename_axis("order_id").to_csv(
            "orders.csv", date_format="%Y-%m-%d %H:%M:%S"
        )

    save_orders()
    assert cli.main(["init", "orders.csv", "customers.csv", "campaign.csv"]) == 0
    study = yaml.safe_load(capsys.readouterr().out)
    assert study["features"] == ["days_since_orders", "orders_90d", "spend_90d", "channel"]
    assert study["outcomes"] == ["revenue", "bought"] and "questions" not in study
    study |= {
        "learners": ["auto"],
        "outcomes": ["revenue"],
        "keep": ["email"],
        "economics": {"contact_cost": 4},
    }
    (tmp_path / "study.yml").write_text(
        yaml.safe_dump(study | {"audience": {"control_share": 0.3}})
    )
    assert cli.main(["run", "study.yml"]) == 0

    score = ["score", "study.yml", "customers.csv", "--to", "sent.csv", "--salt", "april"]
    assert cli.main(score) == 2 and "Bring it up to date" in capsys.readouterr().err
    assert cli.main([*score, "--as-of", "2024-04-01", "--max-size", "2000"]) == 0
    sent = pd.read_csv("sent.csv").set_index("unit_id").loc[ids]
    is_chosen, is_sent = sent.best_arm == "coupon", (sent.send_arm == "coupon").to_numpy()
    assert is_chosen.sum() == 2000 == sent["rank"][is_chosen].max() and is_app[is_chosen].all()
    assert sorted(sent["rank"].dropna()) == [*range(1, sent["rank"].count() + 1)]
    assert sent["rank"].count() > 0.99 * N and sent.email.tolist() == customers.email.tolist()

    orders += [orders_after(rng, ids, "2024-04-16", 0.2), None]
    for effect, status in ((0.4, "holds"), (0, "weakened")):
        orders[-1] = orders_after(rng, ids, "2024-04-01", 0.1 + effect * is_sent)
        save_orders()
        assert cli.main(["evaluate", "study.yml", "sent.csv", "--fail-if-weakened"]) == 3 * (
            not effect
        )
        row = upliftdb.Results("build/campaign").table("monitoring").iloc[-1]
        assert row.status == status and row.ci_lower < 30 * effect < row.ci_upper and row.n == 2000
        said = f"The model {'holds' if effect else 'has weakened'} in the campaign"
        assert said in capsys.readouterr().out
        assert said in (tmp_path / "build/campaign/report.html").read_text()
    assert row.promised_uplift == pytest.approx(sent.uplift[is_chosen].mean())

    pilot = upliftdb.Results("build/campaign").table("headlines").iloc[0]
    with pytest.raises(upliftdb.StudyError, match="the pilot no longer describes your customers"):
        upliftdb.run(study | {"rounds": "sent.csv"})
    orders[-1] = orders_after(rng, ids, "2024-04-01", 0.1 + 0.4 * is_sent)
    save_orders()
    results = upliftdb.run(study | {"rounds": "sent.csv"})
    assert results.table("headlines").estimate.item() == pytest.approx(pilot.estimate, rel=0.03)
    assert results.table("monitoring").status.tolist() == ["holds", "weakened"]
    assert len(results.table("units")) == N + 2000 and sorted(
        results.table("audience").unit_id
    ) == sorted(ids)


def test_a_list_with_several_offers_pools_with_its_pilot_though_sales_have_risen(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(9000, 2)), columns=["a", "b"]).assign(unit_id=range(9000))
    is_pilot, best = table.index < 3000, np.where(table.a > 0, "mail", "call")
    is_sent = rng.random(9000) < 0.8
    arm = np.where(
        is_pilot, rng.choice(["control", "mail", "call"], 9000), np.where(is_sent, best, "control")
    )
    table = table.assign(
        arm=arm,
        round=1 + ~is_pilot,
        best_arm=np.where(is_pilot, None, best),
        p=np.where(is_pilot, 1 / 3, np.where(is_sent, 0.8, 0.2)),
        y=2 * ~is_pilot + (arm == best) + rng.normal(size=9000),
    )
    treatment = {
        "column": "arm",
        "control": "control",
        "assignment_probability": "p",
        "strata": ["round"],
    }
    settings = replay.settings_for(
        table, features=["a", "b"], learners=["auto"], treatment=treatment
    )
    built = replay.build(settings, tmp_path, "+int_uplift__list_offers")
    assert set(built.table("uplift__checks").status) == {"pass"}
    offers = built.query("from int_uplift__list_offers order by row_id")
    assert len(offers) == 9000
    for column, name in (("uplift_1", "call"), ("uplift_2", "mail")):
        assert np.sqrt(np.mean((offers[column] - (best == name)) ** 2)) < 0.2

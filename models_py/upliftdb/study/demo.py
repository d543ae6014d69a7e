"""The study that `uplift demo` runs: a simulated coupon campaign."""

from __future__ import annotations

from pathlib import Path

import yaml

from upliftdb.errors import StudyError
from upliftdb.simulate import feature_names, simulate

_HEADING = "# A simulated coupon campaign, written by `uplift demo`. Copy it to start your own.\n"


def write_demo(folder: Path) -> Path:
    """Write the campaign and its study file into `folder`, and return the study file."""
    campaign = simulate("coupon", 50_000, seed=1)
    features = [name for name in feature_names(campaign) if not name.startswith("noise")]
    campaign = campaign.rename(columns={"unit_id": "customer_id", "arm": "offer", "y": "purchased"})
    campaign["offer"] = campaign.offer.map({"control": "no coupon", "treated": "coupon"})
    study = {
        "name": "demo",
        "source": "demo_campaign.csv",
        "unit_id": "customer_id",
        "treatment": {"column": "offer", "control": "no coupon"},
        "outcomes": ["purchased"],
        "features": features,
        "economics": {"value": 20, "contact_cost": 0.5, "currency": "USD"},
    }
    file = folder / "demo_study.yml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        columns = ["customer_id", *features, "offer", "purchased"]
        campaign[columns].to_csv(folder / "demo_campaign.csv", index=False)
        file.write_text(_HEADING + yaml.safe_dump(study, sort_keys=False, default_flow_style=None))
    except OSError as error:
        raise StudyError(f"Cannot write to {folder}: {error.strerror}.") from None
    return file

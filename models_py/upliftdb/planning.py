"""How many rows an experiment needs, or the smallest lift that it can detect."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from scipy import optimize, stats

from upliftdb.errors import StudyError, listing
from upliftdb.pipeline import StudyLike, resolve
from upliftdb.results.reader import Results
from upliftdb.scoring import stored_results


@dataclass(frozen=True)
class Experiment:
    baseline: float | None
    # None for a yes/no outcome, whose spread follows from its rate.
    sd: float | None
    arms: int = 1
    control_share: float = 0.5
    cluster_size: float = 1
    # What clusters add to the variance, and what adjusting for features takes off it.
    variance_factor: float = 1
    power: float = 0.8
    alpha: float = 0.05

    def power_at(self, rows: float, lift: float) -> float:
        """Of one arm's two-sided test against the control, with `alpha` shared among the arms."""
        sizes = rows * self.control_share, rows * (1 - self.control_share) / self.arms
        parts = [self._variance(shift) / n for shift, n in zip((0, lift), sizes, strict=True)]
        df = sum(parts) ** 2 / sum(
            part**2 / max(n / self.cluster_size - 1, 1)
            for part, n in zip(parts, sizes, strict=True)
        )
        z = abs(lift) / math.sqrt(self.variance_factor * sum(parts))
        return float(stats.t.cdf(z - stats.t.isf(self.alpha / self.arms / 2, df), df))

    def rows_for(self, lift: float) -> int:
        rows = _solve(lambda rows: self.power_at(rows, lift) - self.power, 2, 1e18)
        smallest_share = min(self.control_share, (1 - self.control_share) / self.arms)
        # A run needs five rows, in two clusters, in every arm.
        return math.ceil(max(rows, max(5, 2 * self.cluster_size) / smallest_share))

    def lift_for(self, rows: int, sign: int) -> float:
        rate = self.baseline or 0
        most = 1e9 * self.sd if self.sd else (1 - rate if sign > 0 else rate) * (1 - 1e-9)
        if self.power_at(rows, sign * most) < self.power:
            raise StudyError(f"{rows:,} rows are too few to detect any lift.")
        return sign * _solve(
            lambda lift: self.power_at(rows, sign * lift) - self.power, most * 1e-18, most
        )

    def _variance(self, lift: float) -> float:
        rate = (self.baseline or 0) + lift
        if self.sd is None and not 0 < rate < 1:
            raise StudyError(
                f"A rate of {rate:g} is impossible. Write 5% as 0.05, and give an amount's spread with --sd."
            )
        return self.sd**2 if self.sd else rate * (1 - rate)


def plan(
    study: StudyLike | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    lift: float | str | None = None,
    rows: int | None = None,
    baseline: float | str | None = None,
    sd: float | None = None,
    outcome: str | None = None,
    arms: int = 1,
    control_share: float | str | None = None,
    cluster_size: float | None = None,
    icc: float | None = None,
    power: float | str = 0.8,
    alpha: float | str = 0.05,
) -> pd.DataFrame:
    """One row: the `rows` needed for a `lift`, or the smallest `lift` that `rows` can detect.

    A `lift` such as "10%" is relative to the `baseline`, and a number is in the outcome's units. A past
    `study`, whose results are in `out`, gives the baseline and the variance. `arms` are the treated ones.
    """
    if arms < 1 or (rows is not None and rows < 1) or (sd is not None and not sd > 0):
        raise StudyError("--arms, --rows and --sd must be above 0.")
    if lift is not None and rows is not None:
        raise StudyError("Give --lift to get the rows, or --rows to get the lift, and not both.")
    past: dict[str, Any] = {}
    if study is not None:
        experiment, past = _from_study(study, out, outcome)
    elif baseline is None and sd is None:
        raise StudyError("Give the control's rate or mean with --baseline, or name a past study.")
    else:
        experiment = Experiment(None, None)
    experiment = replace(
        experiment,
        baseline=experiment.baseline if baseline is None else _number(baseline, "--baseline"),
        sd=sd or experiment.sd,
        arms=arms,
        control_share=_share(
            1 / (arms + 1) if control_share is None else control_share, "--control-share"
        ),
        power=_share(power, "--power"),
        alpha=_share(alpha, "--alpha"),
    )
    experiment, sign = _with_clusters(experiment, cluster_size, icc), past.get("goal_sign", 1)
    if rows is not None:
        effect = experiment.lift_for(rows, sign)
    elif lift is not None or past.get("estimate"):
        effect = past["estimate"] if lift is None else _effect(lift, experiment.baseline, sign)
        rows = experiment.rows_for(effect)
    else:
        raise StudyError(
            "Give the smallest lift that matters with --lift, or the rows that you have with --rows."
        )
    control_rows = round(rows * experiment.control_share)
    row = {
        "outcome": past.get("outcome"),
        "baseline": experiment.baseline,
        "is_binary": experiment.sd is None,
        "lift": effect,
        "relative_lift": effect / abs(experiment.baseline) if experiment.baseline else None,
        "rows": rows,
        "control_rows": control_rows,
        "arms": arms,
        "rows_per_arm": math.ceil((rows - control_rows) / arms),
        "clusters": math.ceil(rows / experiment.cluster_size)
        if experiment.cluster_size > 1
        else None,
        "power": experiment.power,
        "alpha": experiment.alpha,
        "rows_needed_for_targeting": past.get("rows_needed"),
    }
    return pd.DataFrame([row])


def _from_study(
    study: StudyLike, out: str | os.PathLike[str] | None, outcome: str | None
) -> tuple[Experiment, dict[str, Any]]:
    """The variance is whatever explains the error of its headline effect."""
    settings = resolve(study)[0]
    names = [each.column for each in settings.outcomes]
    if (outcome := outcome or settings.economics.outcome or names[0]) not in names:
        raise StudyError(f"The study has no outcome '{outcome}'. It has {listing(names)}.")
    with Results(stored_results(settings, out).parent).kept_open(upgraded=True) as results:
        found = results.rows(
            "select naive.*, effects.se as adjusted_se, estimate, mean_untreated, rows_needed "
            "from uplift__naive as naive join uplift__effects as effects using (outcome, arm) "
            "join uplift__verdict using (outcome, arm) where outcome = ? and is_headline "
            "and estimand = 'ate' and effects.se > 0 order by abs(estimate) / effects.se desc",
            outcome,
        )
        counted = "select count(*) / count(distinct coalesce(cluster, unit_id)) as size from uplift__units"
        has_clusters = settings.cluster and "uplift__units" in results.tables()
        cluster_size = results.rows(counted)[0]["size"] if has_clusters else 1
    if not found:
        raise StudyError(
            f"The study could not measure the effect on '{outcome}', so it cannot size another."
        )

    def plain_variance(row: dict[str, Any]) -> float:
        means = [row[f"mean_{side}"] for side in ("treated", "control")]
        spreads = [mean * (1 - mean) if row["is_binary"] else 1 for mean in means]
        return spreads[0] / row["n_treated"] + spreads[1] / row["n_control"]

    factor, first = (
        sum(row["adjusted_se"] ** 2 / plain_variance(row) for row in found) / len(found),
        found[0],
    )
    experiment = Experiment(first["mean_untreated"], None if first["is_binary"] else 1.0)
    needs = [row["rows_needed"] for row in found if row["rows_needed"]]
    past = first | {
        "goal_sign": -1 if first["goal"] == "decrease" else 1,
        "rows_needed": min(needs, default=None),
    }
    if not first["is_binary"]:
        return replace(experiment, sd=math.sqrt(factor), cluster_size=cluster_size), past
    return replace(experiment, variance_factor=factor, cluster_size=cluster_size), past


def _with_clusters(experiment: Experiment, size: float | None, icc: float | None) -> Experiment:
    if size is None and icc is None:
        return experiment
    if experiment.cluster_size > 1:
        raise StudyError(
            "The past study's variance already allows for its clusters. Drop --cluster-size and --icc."
        )
    if size is None or icc is None or size < 1 or not 0 <= icc <= 1:
        raise StudyError(
            "Clusters need both --cluster-size, their mean number of rows, and --icc, the correlation "
            "of outcomes within one, from 0 to 1."
        )
    factor = experiment.variance_factor * (1 + (size - 1) * icc)
    return replace(experiment, cluster_size=size, variance_factor=factor)


def _effect(lift: float | str, baseline: float | None, sign: int) -> float:
    """For an outcome that is to be reduced, a lift is a fall."""
    effect = _number(lift, "--lift")
    if str(lift).strip().endswith("%"):
        if not baseline:
            raise StudyError("A lift in percent needs a --baseline other than 0.")
        effect *= abs(baseline)
    if not effect:
        raise StudyError("No number of rows can detect a lift of 0.")
    return effect if sign > 0 else -abs(effect)


def _number(value: float | str, name: str) -> float:
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise StudyError(f"{name} should be a number such as 0.05 or 5%, not '{value}'.")
    return number


def _share(value: float | str, name: str) -> float:
    if not 0 < (share := _number(value, name)) < 1:
        raise StudyError(f"{name} should be between 0 and 1, as in 0.2 or 20%.")
    return share


def _solve(function: Any, low: float, high: float) -> float:
    """Where a rising function passes 0, searched on a log scale."""
    if function(low) >= 0:
        return low
    return math.exp(
        optimize.brentq(lambda at: function(math.exp(at)), math.log(low), math.log(high))
    )

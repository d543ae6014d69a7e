"""The summaries that the report draws, cut to a size that does not grow with the study."""

from __future__ import annotations

import json
from typing import Any

from upliftdb.report.wording import LATEST_RUN, has_prices
from upliftdb.results.reader import Results

# The report lets the reader choose among this many pairs of outcome and arm.
MOST_COMPARISONS = 40
_SHOWN = f"(from uplift__naive select outcome, arm limit {MOST_COMPARISONS})"
_CHAMPION = "learner = (select learner from uplift__verdict limit 1)"
_RIVALS = "learner in (select baseline from uplift__baseline_comparison limit 3)"

_BY_COMPARISON = {
    "naive": "true",
    "effects": "true",
    "bias": "true",
    "sensitivity": "true",
    "verdict": "true",
    "deciles": _CHAMPION,
    "curves": f"({_CHAMPION} or {_RIVALS}) and round(100 * share) % 5 = 0",
    "metrics": "metric = 'qini'",
    "score_summary": "learner not in (select baseline from uplift__baseline_comparison)",
    "quadrants": "true",
    "tree_nodes": "true",
    "simpson": "is_flagged qualify row_number() over (partition by outcome, arm) <= 5",
    "importance": "importance > 0 qualify rank() over (partition by outcome, arm order by importance desc) <= 12",
}

_OTHERS = {
    "run": LATEST_RUN,
    "checks": "from uplift__checks limit 60",
    "row_counts": "from uplift__row_counts limit 60",
    "support": "from uplift__support",
    "overlap": "from uplift__overlap",
    "policies": "from uplift__policies",
    "profit_curve": "from uplift__profit_curve",
    # Each arm's 20 least balanced. A level that few units have could name one of them.
    "balance": """
        from uplift__balance as balance semi join (
            from uplift__balance
            where sample = 'raw' and smd is not null and (level is null
                or (mean_treated + mean_control) * (select min(least(n_treated, n_control)) from uplift__naive) >= 5)
            qualify row_number() over (partition by arm order by abs(smd) desc, feature, level) <= 20
        ) as shown on (balance.arm, balance.feature) = (shown.arm, shown.feature)
            and balance.level is not distinct from shown.level
    """,
    # The three features whose segments differ most, beyond what their number would give by chance.
    "segments": f"""
        with large as (
            select segments.*, power((segments.uplift - naive.uplift) / segments.se, 2) - 1 as excess
            from uplift__segments as segments
            join uplift__naive as naive using (outcome, arm)
            semi join {_SHOWN} using (outcome, arm)
            where least(segments.n_treated, segments.n_control) >= 20 and segments.se is not null
            qualify row_number() over (partition by outcome, arm, feature order by level_order) <= 12
        )
        from large semi join (
            select outcome, arm, feature from large group by outcome, arm, feature having count(*) > 1
            qualify row_number() over (
                partition by outcome, arm order by sum(excess) / sqrt(count(*)) desc, feature
            ) <= 3
        ) using (outcome, arm, feature)
        order by feature, level_order
    """,
}


def report_tables(results: Results) -> dict[str, Any]:
    queries = _OTHERS | {
        name: f"from uplift__{name} where (outcome, arm) in {_SHOWN} and {condition} order by rowid"
        for name, condition in _BY_COMPARISON.items()
    }
    tables: dict[str, Any] = {name: results.rows(sql) for name, sql in queries.items()}
    run = tables["run"][0]
    settings = json.loads(run.pop("settings"))
    run["is_observational"] = settings.get("design") == "observational"
    run["has_economics"] = has_prices(results)
    run["started_at"] = f"{run['started_at']:%Y-%m-%d %H:%M} UTC"
    return {name: [_compact(row, name == "run") for row in rows] for name, rows in tables.items()}


def _compact(row: dict[str, Any], keep_names: bool) -> dict[str, Any]:
    return {
        name: float(f"{value:.7g}") if isinstance(value, float) else value
        for name, value in row.items()
        if keep_names or name not in ("study", "run_id")
    }

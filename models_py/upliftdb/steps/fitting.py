"""Train every learner on every outcome, describe what was learned, and distil it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from upliftdb.deploy.conditions import Vocabulary
from upliftdb.errors import raise_findings
from upliftdb.learners.design import Design
from upliftdb.learners.forest.ensemble import Shape
from upliftdb.learners.model import Settings, UpliftModel
from upliftdb.learners.nuisance import Propensity
from upliftdb.learners.parallel import side_by_side
from upliftdb.learners.sample import Sample, batches, by_fold
from upliftdb.learners.serialisation import from_json, to_json
from upliftdb.learners.textbook import Regressions
from upliftdb.progress import counted
from upliftdb.steps.assignment import Assignment
from upliftdb.steps.deploying import deploy
from upliftdb.steps.fitted import FittedStudy
from upliftdb.steps.relations import Relation, first_row, numbers, release_engines_memory
from upliftdb.steps.sampling import Rows
from upliftdb.steps.tree_rules import Layout, describe_tree

_PARTS = pa.schema(
    {"part": pa.string()}
    | dict.fromkeys(["outcome_id", "arm_id", "item_id", "parent_id"], pa.int32())
    | {"value": pa.float64(), "content": pa.string()}
)
_ROWS_PERMUTED = 40_000
_FOLDS_IN_A_STEP = 4
_MOST_ROWS_SIDE_BY_SIDE = 1_250_000


def fit(
    study: Relation,
    checks: Relation,
    comparisons: Relation,
    features: Relation,
    bands: Relation,
    spellings: Relation,
    columns: Relation,
    assignment: Relation,
    sample: Relation,
    examples: Relation,
) -> pa.Table:
    # `dbt run` skips tests, so the checks are enforced here.
    raise_findings(checks.table().to_pylist())
    plan = json.loads(first_row(study)["plan"])
    rows = Rows.read(sample, columns, len(plan["outcomes"]))
    release_engines_memory(sample)
    plain = Design.fit(rows.x, rows.is_category, plain=True)
    regressions = _regressions(rows, plain, plan["design"])
    learned = {
        r["outcome_id"] for r in comparisons.table().to_pylist() if not r["not_learned_because"]
    }
    design = rows.design() if learned else plain
    training = rows.training(design, plan["design"] == "randomized")
    content = first_row(assignment)["content"]
    assigned: Assignment | None = from_json(content) if content else None
    propensity = (assigned.propensity if assigned else None) or Propensity.constant(training)

    money, forest = plan["money"], Shape(**plan["forest"])
    settings = Settings(plan["learners"], plan["lightgbm"], forest, plan["seed"])
    guarded = [guardrail["outcome_id"] for guardrail in plan["guardrails"]]
    decisive = sorted({money["outcome_id"], money["incentive_outcome_id"], *guarded} - {None})
    fitted = FittedStudy(
        plan["learners"], decisive, plain, regressions, [], design, propensity, training.n_folds
    )
    vocabulary = Vocabulary.read(features.table(), spellings.table())
    with_gaps = {row["feature_id"] for row in bands.table().to_pylist() if row["band"] == -1}
    layout = Layout(columns.table().sort_by("position").to_pylist(), with_gaps)
    feature_ids = numbers(columns.table().sort_by("position"), "feature_id")
    *steps, final = _models(training, rows, propensity, learned, settings)
    fitted.models.extend(final)
    parts: list[dict[str, Any]] = []
    for outcome_id, (model, judged) in enumerate(zip(final, (steps or [final])[-1], strict=True)):
        is_known = ~np.isnan(rows.outcomes[outcome_id][: rows.n_training])
        found = [*_importance(fitted, model, training.take(is_known), feature_ids)] if model else []
        if judged and judged.tree:
            found += describe_tree(judged.tree.members[-1], layout, vocabulary)
        parts += [part | {"outcome_id": outcome_id} for part in found]
    noise = [
        float(np.nanvar(y[: rows.n_training])) / rows.n_training if at in learned else 0
        for at, y in enumerate(rows.outcomes)
    ]
    parts += deploy(fitted, plan, examples.table().sort_by("draw"), layout.columns, noise)
    stored = {"champions": fitted, "steps": steps}
    parts += [{"part": part, "content": to_json(content)} for part, content in stored.items()]
    return pa.Table.from_pylist(parts, _PARTS)


def _models(
    training: Sample, rows: Rows, propensity: Propensity, learned: set[int], settings: Settings
) -> list[list[UpliftModel | None]]:
    """By outcome: each step's models, fitted on the rows before that step, and last the final ones.

    A study with a test_split has no steps: the one model that it fits is the one that is judged.
    """
    step = rows.step[: rows.n_training]
    last = int(step.max(initial=0)) + 1
    is_estimated = learned and propensity.against_control
    estimated = by_fold(training, propensity.predict) if is_estimated else None

    def fit_one(job: tuple[int, int]) -> UpliftModel:
        number, outcome_id = job
        y = rows.outcomes[outcome_id][: rows.n_training]
        is_used = ~np.isnan(y) & (step < number)
        sample, own = training.take(is_used), settings
        if number < last:
            sample = replace(sample, n_folds=min(sample.n_folds, _FOLDS_IN_A_STEP))
        elif last > 1:
            own = replace(settings, learners=settings.learners[:1])
        if estimated is None:
            probability = Propensity.constant(training.take(~np.isnan(y))).predict(sample.inputs, 0)
        else:
            probability = estimated[is_used]
        return UpliftModel.fit(sample, y[is_used], probability, own)

    # The largest fits go first, so that the last to finish is a small one.
    jobs = [(number, at) for number in range(last, 0, -1) for at in sorted(learned)]
    work, has_room = counted(fit_one, len(jobs)), rows.n_training <= _MOST_ROWS_SIDE_BY_SIDE
    done = dict(zip(jobs, side_by_side(work, jobs) if has_room else map(work, jobs), strict=True))
    return [[done.get((n, at)) for at in range(len(rows.outcomes))] for n in range(1, last + 1)]


def _regressions(rows: Rows, plain: Design, design: str) -> list[Regressions]:
    terms, arm = plain.terms(rows.x, float), rows.arm.astype(int)
    is_randomized = design == "randomized"
    rest = arm, rows.weight, rows.key, is_randomized
    return [Regressions.fit(terms, y, *rest) for y in rows.outcomes]


def _importance(
    fitted: FittedStudy, model: UpliftModel, sample: Sample, feature_ids: np.ndarray
) -> Iterator[dict[str, Any]]:
    """The mean squared change in the champion's held-out uplift when one feature is shuffled."""
    features, champion = np.unique(feature_ids), fitted.learners[0]
    count = min(len(sample.key), 2000, max(200, _ROWS_PERMUTED // len(features)))
    # The rows are in random order, so a neighbour's value is a random one.
    x = np.tile(sample.inputs.take(slice(count)).x, (len(features) + 1, 1, 1))
    for copy, feature in zip(x[1:], features, strict=True):
        copy[:, feature_ids == feature] = np.roll(x[0][:, feature_ids == feature], 1, axis=0)
    key = np.tile(sample.key[:count], len(x))
    scores = np.empty((len(key), sample.n_arms - 1))
    for rows, inputs, fold in batches(fitted.design, x.reshape(len(key), -1), key, fitted.n_folds):
        probability = fitted.propensity.predict(inputs, fold)
        scores[rows] = model.predict(inputs, fold, key[rows], probability, [champion]).scores[
            champion
        ]
    by_copy = scores.reshape(len(x), count, -1)
    for (position, arm), change in np.ndenumerate(np.mean((by_copy[1:] - by_copy[0]) ** 2, axis=1)):
        yield {
            "part": "importance",
            "arm_id": arm + 1,
            "item_id": features[position],
            "value": change,
        }

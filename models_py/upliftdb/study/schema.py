"""The schema of a study: what to read, what to compare and what to learn."""

from __future__ import annotations

import contextlib
import re
import zoneinfo
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from upliftdb.study.raw_tables import Events, Join
from upliftdb.study.sections import (
    Audience,
    Checks,
    Economics,
    Forest,
    Matching,
    Outcome,
    Section,
    Source,
    TestSplit,
    Text,
    Texts,
    Treatment,
    as_list,
    distinct,
    under,
)

LearnerName = Literal[
    "auto", "s", "t", "x", "r", "dr", "class_transform", "tree", "forest", "response"
]

MAX_FEATURES = 2000
MAX_OUTCOMES = 50


class Study(Section):
    name: Text
    source: Annotated[Source, under("path")]
    rounds: Annotated[Source, under("path")] | None = None
    join: Annotated[list[Annotated[Join, under("path")]], BeforeValidator(as_list)] = []
    events: Annotated[list[Events], BeforeValidator(as_list)] = []
    assigned_at: Text | None = None
    time_zone: str | None = None
    where: Text | None = None
    unit_id: Texts = []
    cluster: Text | None = None
    weight: Text | None = None
    design: Literal["randomized", "observational"] = "randomized"
    treatment: Treatment
    outcomes: Annotated[
        list[Annotated[Outcome, under("column")]],
        Field(min_length=1, max_length=MAX_OUTCOMES),
        BeforeValidator(as_list),
    ]
    features: Texts = []
    derive: dict[Text, Text] = {}
    keep: Texts = []
    baselines: Texts = []
    categorical: Texts = []
    categories: Literal["native", "one_hot"] = "native"
    test_split: Annotated[TestSplit, under("share")] | None = None
    learners: Annotated[
        list[LearnerName], Field(min_length=1), BeforeValidator(as_list), AfterValidator(distinct)
    ] = list(get_args(LearnerName))
    lightgbm: dict[str, Any] | None = None
    forest: Forest = Forest()
    matching: Matching = Matching()
    economics: Economics = Economics()
    audience: Audience = Audience()
    policy: Literal["model", "rules"] = "model"
    score: Annotated[Source, under("path")] | None = None
    checks: Checks = Checks()
    sample_rows: Annotated[int, Field(ge=1000)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 42

    @field_validator("name")
    @classmethod
    def _usable_as_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .-]{0,99}", name):
            raise ValueError("it names a folder, so use letters, digits, spaces, '_', '-' and '.'")
        return name

    @field_validator("design", mode="before")
    @classmethod
    def _either_spelling(cls, design: Any) -> Any:
        return "randomized" if design == "randomised" else design

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name and name not in zoneinfo.available_timezones():
            raise ValueError(f"'{name}' is not a time zone; write one such as UTC or Europe/Berlin")
        return name

    @field_validator("lightgbm")
    @classmethod
    def _typed_settings(cls, settings: dict[str, Any] | None) -> dict[str, Any] | None:
        """The study file is read as text, and LightGBM's settings have no schema to type them."""
        if settings:
            from upliftdb.learners.lightgbm_internals import refuse_unknown

            refuse_unknown(settings)
        return settings and {key: _typed(value) for key, value in settings.items()}

    @model_validator(mode="after")
    def _roles_do_not_clash(self) -> Self:
        outcomes = distinct([outcome.column for outcome in self.outcomes])
        if len(self.features) > MAX_FEATURES:
            raise ValueError(f"features lists {len(self.features)}; the limit is {MAX_FEATURES}")
        taken = {name.casefold(): "an outcome" for name in outcomes}
        if self.treatment.column.casefold() in taken:
            raise ValueError(f"'{self.treatment.column}' is both the treatment and an outcome")
        taken[self.treatment.column.casefold()] = "the treatment"
        for name in [*self.treatment.strata, *filter(None, [self.weight])]:
            if role := taken.get(name.casefold()):
                raise ValueError(f"'{name}' is {role}, so it cannot be a stratum or the weight")
        if received := self.treatment.received:
            taken.setdefault(received.casefold(), "treatment.received")
        for name in self.features + self.baselines:
            if role := taken.get(name.casefold()):
                raise ValueError(
                    f"'{name}' is {role}, so remove it from features and baselines: "
                    "they must be known before treatment"
                )
        for name in self.categorical:
            if name not in self.features + self.keep:
                raise ValueError(f"categorical lists '{name}', which is not in features or keep")
        return self

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        money, outcomes = self.economics, [outcome.column for outcome in self.outcomes]
        named = {"outcome": money.outcome, "incentive.per": money.incentive and money.incentive.per}
        for setting, name in named.items():
            if name and name not in outcomes:
                raise ValueError(f"economics.{setting} is '{name}', which is not in outcomes")
        if self.value_column in outcomes:
            raise ValueError("economics.value must be known before treatment, and is an outcome")
        if money.budget is not None and not (money.contact_cost or money.incentive):
            raise ValueError("economics.budget needs a contact_cost or an incentive to spend it on")
        if self.learners[0] == "response":
            raise ValueError("the first of learners must estimate uplift, and response does not")
        if self.design == "observational":
            if self.treatment.assignment_probability or self.treatment.shares:
                raise ValueError("planned shares and logged probabilities need design: randomized")
            if self.treatment.strata:
                raise ValueError("treatment.strata needs design: randomized; list them in features")
            if not self.features:
                raise ValueError("design: observational needs features to adjust for")
        return self

    @model_validator(mode="after")
    def _raw_tables_fit(self) -> Self:
        if (self.join or self.events or self.rounds or self.assigned_at) and not self.unit_id:
            raise ValueError("join, events, rounds and assigned_at need unit_id")
        if self.events and not self.assigned_at:
            raise ValueError(
                "events need assigned_at, the column that says when each unit was assigned"
            )
        if self.rounds and (len(self.unit_id) > 1 or self.design != "randomized"):
            raise ValueError("rounds need a randomized study with one column in unit_id")
        distinct(
            [*(name for log in self.events for name in (*log.before, *log.after)), *self.derive]
        )
        later = {name.casefold() for log in self.events for name in log.after}
        known_before = {
            "features": self.features,
            "baselines": self.baselines,
            "treatment.strata": self.treatment.strata,
            "economics.value": [self.value_column or ""],
            "audience.eligible": identifiers([self.audience.eligible or ""]),
        }
        for setting, names in known_before.items():
            for name in names:
                if found := later & self.inputs_of([name]):
                    origin = "" if name.casefold() in found else f", through '{min(found)}'"
                    raise ValueError(
                        f"'{name}' comes from events after assignment{origin}, so it cannot be in {setting}. "
                        "Use a window under `before`"
                    )
        return self

    def inputs_of(self, names: Iterable[str]) -> set[str]:
        """`names` and every word that they are derived from, in folded case."""
        needed = {name.casefold() for name in names}
        for name, sql in reversed(self.derive.items()):
            if name.casefold() in needed:
                needed |= {word.casefold() for word in identifiers([sql])}
        return needed

    def side_sources(self) -> list[Source]:
        """Every source but the study's own and the one to score."""
        return [*self.join, *(log.source for log in self.events), *filter(None, [self.rounds])]

    @property
    def has_sides(self) -> bool:
        return bool(self.assigned_at or self.side_sources())

    @property
    def value_column(self) -> str | None:
        return self.economics.value if isinstance(self.economics.value, str) else None

    def columns(self) -> dict[str, str]:
        """Every column that the study names, with the setting that names it."""
        settings: dict[str, list[Any]] = {
            "treatment.column": [self.treatment.column],
            "outcomes": [outcome.column for outcome in self.outcomes],
            "features": self.features,
            "unit_id": self.unit_id,
            "cluster": [self.cluster],
            "assigned_at": [self.assigned_at],
            "weight": [self.weight],
            "treatment.strata": self.treatment.strata,
            "treatment.assignment_probability": [self.treatment.assignment_probability],
            "treatment.received": [self.treatment.received],
            "test_split.column": [self.test_split and self.test_split.column],
            "keep": self.keep,
            "baselines": self.baselines,
            "economics.value": [self.value_column],
        }
        return {name: key for key, names in reversed(settings.items()) for name in names if name}

    def mere_features(self) -> list[str]:
        """The features that no other setting names, whose spelling therefore cannot matter."""
        others = self.model_copy(update={"features": []}).columns()
        named = {name.casefold() for name in [*others, *self.categorical, *self.sql_words()]}
        return [name for name in self.features if name.casefold() not in named]

    def source_columns(self) -> dict[str, str]:
        """The named columns that the source has to supply."""
        derived = {name.casefold() for name in self.derive}
        return {name: key for name, key in self.columns().items() if name.casefold() not in derived}

    def sql_words(self) -> list[str]:
        """The identifiers in the study's SQL, some of which are further source columns."""
        return identifiers([self.where or "", self.audience.eligible or "", *self.derive.values()])


def _typed(value: Any) -> Any:
    """YAML alone would read 031 as octal, and 1e-3 as text."""
    if not isinstance(value, str):
        return value
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(value)
    return yaml.safe_load(value)


def identifiers(expressions: Iterable[str]) -> list[str]:
    sql = " ".join(expressions)
    tokens = re.findall(r"""'(?:[^']|'')*'|"((?:[^"]|"")+)"|`([^`]+)`|(\w+)""", sql)
    return [word.replace('""', '"') for token in tokens if (word := "".join(token))]

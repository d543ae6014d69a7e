"""The schema of a study: what to read, what to compare and what to learn."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

LearnerName = Literal["t", "class_transform"]
DEFAULT_LEARNERS: list[LearnerName] = ["t", "class_transform"]

MAX_FEATURES = 2000
MAX_OUTCOMES = 50


def _as_text(value: Any) -> Any:
    """Labels and names are text, however YAML or Python typed them."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def _as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _under(key: str) -> BeforeValidator:
    """Let a bare value stand for `{key: value}`."""
    return BeforeValidator(lambda v: v if isinstance(v, dict | BaseModel) else {key: v})


def _distinct(names: list[str]) -> list[str]:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f"'{name}' is listed twice")
    return names


Text = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(_as_list), AfterValidator(_distinct)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Source(Section):
    path: Path | None = None
    sheet: Text | None = None
    encoding: str | None = None
    null_values: Texts = []
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    database: Path | None = None
    table: Text | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding; try utf-8, cp1252 or cp932") from None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.path is None) == (self.database is None):
            raise ValueError("give a path, or a database and a table")
        if (self.database is None) != (self.table is None):
            raise ValueError("database and table go together")
        return self

    @property
    def file(self) -> Path:
        file = self.path or self.database
        assert file is not None
        return file


class Treatment(Section):
    column: Text
    control: Text
    arms: Texts = []
    shares: dict[Text, Share] = {}
    assignment_probability: Text | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.control.casefold() in map(str.casefold, self.arms):
            raise ValueError(f"arms lists the treated arms; remove the control, '{self.control}'")
        if sum(self.shares.values()) > 1.02:
            raise ValueError("shares add up to more than 1")
        return self


class Outcome(Section):
    column: Text
    positive: Text | None = None
    goal: Literal["increase", "decrease"] = "increase"


class TestSplit(Section):
    share: Share = 0.3
    column: Text | None = None


class Study(Section):
    name: Text
    source: Annotated[Source, _under("path")]
    where: Text | None = None
    unit_id: Texts = []
    cluster: Text | None = None
    treatment: Treatment
    outcomes: Annotated[
        list[Annotated[Outcome, _under("column")]],
        Field(min_length=1, max_length=MAX_OUTCOMES),
        BeforeValidator(_as_list),
    ]
    features: Texts = []
    derive: dict[Text, Text] = {}
    keep: Texts = []
    categorical: Texts = []
    categories: Literal["native", "one_hot"] = "native"
    test_split: Annotated[TestSplit, _under("share")] = TestSplit()
    learners: Annotated[
        list[LearnerName], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)
    ] = DEFAULT_LEARNERS
    lightgbm: dict[str, Any] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 42

    @field_validator("name")
    @classmethod
    def _usable_as_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .-]{0,99}", name):
            raise ValueError("it names a folder, so use letters, digits, spaces, '_', '-' and '.'")
        return name

    @field_validator("lightgbm")
    @classmethod
    def _typed_settings(cls, settings: dict[str, Any] | None) -> dict[str, Any] | None:
        """The study file is read as text, and LightGBM's settings have no schema to type them."""
        return settings and {
            key: yaml.safe_load(value) if isinstance(value, str) else value
            for key, value in settings.items()
        }

    @model_validator(mode="after")
    def _roles_do_not_clash(self) -> Self:
        outcomes = _distinct([outcome.column for outcome in self.outcomes])
        if len(self.features) > MAX_FEATURES:
            raise ValueError(f"features lists {len(self.features)}; the limit is {MAX_FEATURES}")
        taken = {name.casefold(): "an outcome" for name in outcomes}
        if self.treatment.column.casefold() in taken:
            raise ValueError(f"'{self.treatment.column}' is both the treatment and an outcome")
        taken[self.treatment.column.casefold()] = "the treatment"
        for name in self.features:
            if role := taken.get(name.casefold()):
                raise ValueError(
                    f"'{name}' is {role}, so remove it from features: "
                    "a feature must be known before treatment"
                )
        for name in self.categorical:
            if name not in self.features + self.keep:
                raise ValueError(f"categorical lists '{name}', which is not in features or keep")
        return self

    def columns(self) -> dict[str, str]:
        """Every column that the study names, with the setting that names it."""
        settings: dict[str, list[Any]] = {
            "treatment.column": [self.treatment.column],
            "outcomes": [outcome.column for outcome in self.outcomes],
            "features": self.features,
            "unit_id": self.unit_id,
            "cluster": [self.cluster],
            "treatment.assignment_probability": [self.treatment.assignment_probability],
            "test_split.column": [self.test_split.column],
            "keep": self.keep,
        }
        return {name: key for key, names in reversed(settings.items()) for name in names if name}

    def source_columns(self) -> dict[str, str]:
        """The named columns that the source has to supply."""
        derived = {name.casefold() for name in self.derive}
        return {name: key for name, key in self.columns().items() if name.casefold() not in derived}

    def sql_words(self) -> list[str]:
        """The identifiers in `where` and `derive`, some of which are further source columns."""
        sql = " ".join([self.where or "", *self.derive.values()])
        tokens = re.findall(r"""'(?:[^']|'')*'|"((?:[^"]|"")+)"|`([^`]+)`|(\w+)""", sql)
        return [word.replace('""', '"') for token in tokens if (word := "".join(token))]

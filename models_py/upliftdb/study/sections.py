"""The sections of a study file, and the types of their settings."""

from __future__ import annotations

import codecs
import math
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    field_validator,
    model_validator,
)

from upliftdb.errors import StudyError


def _as_text(value: Any) -> Any:
    """Labels and names are text, however YAML or Python typed them."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def under(key: str) -> BeforeValidator:
    """Let a bare value stand for `{key: value}`."""
    return BeforeValidator(lambda v: v if isinstance(v, dict | BaseModel) else {key: v})


def distinct(names: list[str]) -> list[str]:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f"'{name}' is listed twice")
    return names


def _amount(value: Any) -> Any:
    """A number of 0 or more, or one for each arm."""
    if isinstance(value, dict):
        return {_as_text(arm): _amount(str(amount)) for arm, amount in value.items()}
    try:
        if 0 <= float(value) < math.inf:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{value!r} is not an amount; write a number of 0 or more, as in 1250.50")


def _amount_or_column(value: Any) -> Any:
    is_name = isinstance(value, str) and value.strip("+-.,0123456789e ")
    return value if is_name else _amount(value)


def _amount_or_percentile(value: Any) -> Any:
    if not (isinstance(value, str) and value.endswith("%")):
        return _amount(str(value))
    if not 50 <= _amount(value[:-1]) <= 100:
        raise ValueError(f"{value} is the share of rows that stay as they are; try 99.9%")
    return value


def _most_harm(value: Any) -> Any:
    if isinstance(value, str) and value.endswith("%"):
        raise ValueError("write it in the outcome's own units: 0.004 is 0.4 percentage points")
    return _amount(str(value))


def _moment(value: Any) -> Any:
    try:
        return datetime.fromisoformat(str(value)) if isinstance(value, str | date) else value
    except ValueError:
        raise ValueError(
            f"'{value}' is not a time; write 2024-03-31, or 2024-03-31 09:00"
        ) from None


Amount = Annotated[float | dict[str, float], BeforeValidator(_amount)]
Text = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(as_list), AfterValidator(distinct)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Source(Section):
    path: Path | Annotated[list[Path], Field(min_length=1)] | None = None
    columns: Texts = []
    sheet: Text | None = None
    encoding: str | None = None
    null_values: Texts = []
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    as_of: Annotated[datetime | None, BeforeValidator(_moment)] = None
    database: Path | None = None
    table: Text | None = None
    ref: Text | None = None
    # Gives the DataFrame that stands in for `path`.
    _frame: Callable[[], Any] | None = PrivateAttr(None)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding; try utf-8, cp1252 or cp932") from None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(place is not None for place in (self.path, self.table, self.ref)) != 1:
            raise ValueError("give a path, or a database and a table, or a dbt model's ref")
        if self.database and not self.table:
            raise ValueError("a database needs a table")
        return self

    @property
    def places(self) -> list[Path]:
        """The files, folders and patterns that are named."""
        place = self.path or self.database
        if place is None:
            raise StudyError(
                "source.ref works in a dbt project only, and source.table needs source.database "
                "or --engine spark."
            )
        return as_list(place)


class Treatment(Section):
    column: Text
    control: Text
    arms: Texts = []
    shares: dict[Text, Share] = {}
    assignment_probability: Text | None = None
    strata: Texts = []
    received: Text | None = None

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
    cap: Annotated[float | str, BeforeValidator(_amount_or_percentile)] | None = None
    guardrail: Annotated[float, BeforeValidator(_most_harm)] | None = None
    measured_in: Text | None = None


class TestSplit(Section):
    share: Share = 0.3
    column: Text | None = None


class Forest(Section):
    n_estimators: Annotated[int, Field(ge=1, le=5000)] = 200
    max_depth: Annotated[int, Field(ge=1, le=30)] = 6
    min_samples_leaf: Annotated[int, Field(ge=1)] | None = None
    criterion: Literal["causal", "euclidean", "kl", "chi_squared"] = "causal"


class Matching(Section):
    ratio: Annotated[int, Field(ge=1, le=100)] = 1
    replace: bool = False
    caliper: Annotated[float, Field(gt=0)] | None = 0.2


class Incentive(Section):
    amount: Amount
    per: Text


class Economics(Section):
    outcome: Text | None = None
    value: Annotated[float | dict[str, float] | str, BeforeValidator(_amount_or_column)] = 1.0
    contact_cost: Amount = 0.0
    incentive: Incentive | None = None
    budget: Annotated[float, Field(ge=0)] | None = None
    currency: Annotated[Text, Field(max_length=12)] | None = None


class Audience(Section):
    control_share: Annotated[float, Field(ge=0, lt=1)] = 0.1
    explore_share: Annotated[float, Field(ge=0, le=1)] = 0.0
    salt: Text | None = None
    eligible: Text | None = None
    max_size: Annotated[int, Field(ge=1)] | None = None


class Checks(Section):
    allow: Annotated[
        list[
            Literal[
                "sample_ratio",
                "balance",
                "leakage",
                "probabilities",
                "blank_outcome",
                "uneven_where",
                "repeated_rows",
                "confounding",
                "rounds",
            ]
        ],
        BeforeValidator(as_list),
    ] = []

"""The sections of a study that build its one table from several: joins, and windows on event logs."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, Field, model_validator

from upliftdb.study.sections import Section, Source, Text, Texts, under

_OF_A_COLUMN = ("sum", "mean", "min", "max", "distinct")
_KINDS = (*_OF_A_COLUMN, "count", "any", "days_since")


class Join(Source):
    unit_id: Texts = Field(default_factory=list)


class Aggregate(Section):
    sum: Text | None = None
    mean: Text | None = None
    min: Text | None = None
    max: Text | None = None
    distinct: Text | None = Field(None, validation_alias=AliasChoices("distinct", "count_distinct"))
    count: bool = False
    any: bool = False
    days_since: Literal["first", "last"] | None = None
    days: Annotated[float, Field(gt=0, le=36_500)] | None = None
    where: Text | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if len([kind for kind in _KINDS if getattr(self, kind)]) != 1:
            raise ValueError(f"give exactly one of {', '.join(_KINDS)}")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in _KINDS if getattr(self, kind))

    @property
    def column(self) -> str | None:
        return getattr(self, self.kind) if self.kind in _OF_A_COLUMN else None


class Events(Section):
    source: Annotated[Source, under("path")]
    unit_id: Texts = Field(default_factory=list)
    at: Text
    before: dict[Text, Aggregate] = Field(default_factory=dict)
    after: dict[Text, Aggregate] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _windows_end(self) -> Self:
        for name, aggregate in self.after.items():
            if not aggregate.days:
                raise ValueError(
                    f"'{name}' needs `days`, so that every unit is watched equally long"
                )
            if aggregate.days_since:
                raise ValueError(
                    f"'{name}' uses days_since, which looks back; move it under `before`"
                )
        return self

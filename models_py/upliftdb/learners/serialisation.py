"""Fitted models as JSON. Loading one builds registered dataclasses only, so it runs no code."""

from __future__ import annotations

import base64
import dataclasses
import json
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

_Class = TypeVar("_Class", bound=type)
CLASSES: dict[str, type] = {}
_TAGS: dict[type, str] = {}


def storable(tag: str) -> Callable[[_Class], _Class]:
    """Register a dataclass. The tag and the fields are part of the stored format; its name is not.

    Models are also kept in users' warehouses, where nothing migrates them. So a field is never
    renamed or removed, and a new one has a default.
    """

    def register(cls: _Class) -> _Class:
        CLASSES[tag], _TAGS[cls] = cls, tag
        return cls

    return register


def to_json(model: object) -> str:
    return json.dumps(model, default=_encode, separators=(",", ":"))


def from_json(text: str) -> Any:
    return json.loads(text, object_hook=_decode)


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        content = base64.b64encode(value.tobytes()).decode()
        return {"$array": content, "dtype": value.dtype.str, "shape": value.shape}
    if isinstance(value, np.generic):
        return value.item()
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {"$class": _TAGS[type(value)], **fields}


def _decode(fields: dict[str, Any]) -> Any:
    if "$array" in fields:
        content = bytearray(base64.b64decode(fields["$array"]))
        return np.frombuffer(content, fields["dtype"]).reshape(fields["shape"])
    return CLASSES[fields.pop("$class")](**fields) if "$class" in fields else fields

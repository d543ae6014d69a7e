"""Fitted models as JSON. Loading one builds registered dataclasses only, so it runs no code."""

from __future__ import annotations

import base64
import dataclasses
import json
from typing import Any, TypeVar

import numpy as np

_Class = TypeVar("_Class", bound=type)
_CLASSES: dict[str, type] = {}


def storable(cls: _Class) -> _Class:
    """Register a dataclass. Its name and fields become part of the stored format."""
    _CLASSES[cls.__name__] = cls
    return cls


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
    return {"$class": type(value).__name__, **fields}


def _decode(fields: dict[str, Any]) -> Any:
    if "$array" in fields:
        content = bytearray(base64.b64decode(fields["$array"]))
        return np.frombuffer(content, fields["dtype"]).reshape(fields["shape"])
    return _CLASSES[fields.pop("$class")](**fields) if "$class" in fields else fields

"""From Python's values to JSON data."""

import dataclasses
import enum
from collections.abc import Mapping
from typing import Any

from . import _annotations


def plain_form(item: object) -> object:
    """What to write for an item that `json.dumps` does not know. Its parts are left for `json.dumps` to visit."""
    if isinstance(item, enum.Enum):
        return item.value
    if isinstance(item, Mapping):
        return dict(item)
    record: Any = type(item)
    if dataclasses.is_dataclass(item):
        return {field.key: getattr(item, field.name) for field in _annotations.fields(record)}
    raise TypeError(f"cannot write a value of type `{record.__name__}`")

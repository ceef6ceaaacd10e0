"""From Python's values to the host's."""

from __future__ import annotations

import dataclasses
import enum
import json
from collections.abc import Mapping
from typing import Any

from . import _annotations, _host, _output, _value


def encode(value: object) -> _host.Value:
    """Hands `value` to the host, without reading any secret in it."""
    parts: list[_host.Value] = []

    def plain(item: Any) -> object:
        if isinstance(item, _output.Output):
            return item._state.value if isinstance(item._state, _output.Secret) else item._state
        if item is _output.UNKNOWN:
            return {"fn::unknown": None}
        if isinstance(item, _value.Value):
            parts.append(item._handle)
            return {"fn::part": len(parts) - 1}
        if isinstance(item, enum.Enum):
            return item.value
        if isinstance(item, Mapping):
            return dict(item)
        record: Any = type(item)
        if dataclasses.is_dataclass(item):
            return {field.key: getattr(item, field.name) for field in _annotations.fields(record)}
        raise TypeError(f"cannot write a value of type `{record.__name__}`")

    return _host.Value.from_json(json.dumps(value, default=plain, allow_nan=False), parts)

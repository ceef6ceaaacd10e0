"""From the host's values to Python's, reading only what the type asks for."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
from types import NoneType, UnionType
from typing import Any, Literal

from . import _annotations, _output, _value
from ._annotations import Shape
from ._path import Path


class ReadError(ValueError):
    """A value does not fit the type that it was read as."""


class _UnknownError(Exception):
    """The type needs a part that is unknown."""


class _WithheldError(Exception):
    """The type needs a part that is secret."""


_KINDS: dict[object, str] = {
    NoneType: "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "text",
    Path: "text",
    list: "sequence",
    dict: "mapping",
}
_NATURAL: dict[str, type] = {"sequence": list, "mapping": dict}


def decode(value: _value.Value, annotation: Any, path: Path) -> _output.Output[Any]:
    """Reads `value`, which is at `path`, as the type `annotation`."""
    try:
        return _output.Output(_read(value, annotation, path))
    except _UnknownError:
        return _output.Output.unknown()
    except _WithheldError:
        shape = _annotations.shape(annotation)
        may_be_none = shape.base in (Any, object, NoneType, UnionType) or None in shape.arguments
        return _output.Output(_output.Secret(value, lambda revealed: decode(revealed, annotation, path), may_be_none))


def _misfit(path: Path, reason: str) -> ReadError:
    return ReadError(f"cannot read `{path}`: {reason}" if path else reason)


def _read(value: _value.Value, annotation: Any, path: Path) -> Any:
    shape = _annotations.shape(annotation)
    if shape.base is _value.Value:
        return value
    if shape.base is _output.Output:
        return decode(value, shape.argument(0), path)
    kind = value.kind.value
    if shape.base is UnionType:
        return _read_union(value, kind, shape, path)
    if kind == "unknown":
        raise _UnknownError
    if kind == "withheld":
        raise _WithheldError
    if kind == "opaque":
        raise _misfit(path, "an asset or the like can only be read as a `Value`")
    if shape.base in (Any, object):
        return _read(value, _NATURAL[kind], path) if kind in _NATURAL else value.json()
    if kind == "absent":
        raise _misfit(path, "nothing is there; add `| None` to its type if that may be")
    if shape.base is Literal or shape.is_a(enum.Enum):
        return _read_choice(value, shape, path)

    is_record = dataclasses.is_dataclass(shape.base)
    expected = "mapping" if is_record else _KINDS.get(shape.base)
    if expected is None or (shape.base is dict and shape.argument(0) not in (str, Any)):
        raise _annotations.unsupported(annotation)
    if kind != expected:
        raise _misfit(path, f"expected {expected}, found {kind}")
    if is_record:
        return _read_record(value, shape.base, path)
    if shape.base is list:
        indexes = range(value._handle.length())
        return [_read(value.at(f"[{index}]"), shape.argument(0), path.item(index)) for index in indexes]
    if shape.base is dict:
        keys = value._handle.keys()
        return {key: _read(value.get(key), shape.argument(1), path.key(key)) for key in keys}
    if kind == "number":
        return _read_number(value.json(), shape, path)
    return Path(value.json()) if shape.base is Path else value.json()


def _read_union(value: _value.Value, kind: str, shape: Shape, path: Path) -> Any:
    members = [member for member in shape.arguments if member is not NoneType]
    if kind in ("absent", "null") and len(members) < len(shape.arguments):
        return None
    if len(members) == 1:
        return _read(value, members[0], path)
    for member in members:
        with contextlib.suppress(ReadError):
            return _read(value, member, path)
    names = " | ".join(getattr(member, "__name__", repr(member)) for member in members)
    raise _misfit(path, f"expected {names}, found {kind}")


def _read_choice(value: _value.Value, shape: Shape, path: Path) -> Any:
    found = _read(value, Any, path)
    choices = shape.arguments or tuple(shape.base)
    written = [getattr(choice, "value", choice) for choice in choices]
    for choice, form in zip(choices, written, strict=True):
        # To Python, `True == 1`.
        if form == found and isinstance(form, bool) == isinstance(found, bool):
            return choice
    raise _misfit(path, f"expected one of {written}, found {found!r}")


def _read_number(number: float, shape: Shape, path: Path) -> Any:
    if shape.base is int and number != int(number):
        raise _misfit(path, f"expected a whole number, found {number}")
    if number < shape.keywords.get("minimum", number):
        raise _misfit(path, f"expected at least {shape.keywords['minimum']}, found {number}")
    if number > shape.keywords.get("maximum", number):
        raise _misfit(path, f"expected at most {shape.keywords['maximum']}, found {number}")
    return shape.base(number)


def _read_record(value: _value.Value, record: Any, path: Path) -> Any:
    """An entry that the dataclass does not have is never read, so it may be unknown or secret."""
    arguments = {}
    for field in _annotations.fields(record):
        entry = value.get(field.key)
        if not (field.has_default and entry.kind is _value.Kind.ABSENT):
            arguments[field.name] = _read(entry, field.annotation, path.key(field.key))
    return record(**arguments)
